import math
import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard_trial.output import OutputReader
from tests.worker.harness import assignment, settled

KATIB = r"([\w|-]+)\s*=\s*([+-]?\d*(\.\d+)?([Ee][+-]?\d+)?)"


def read(text, *patterns, **fields):
    reader = OutputReader(assignment(source={"patterns": list(patterns)}, **fields))
    return reader.feed(text.encode()) + reader.finish(), reader.take_warnings()


@pytest.mark.parametrize(
    ("pattern", "text", "metrics"),
    [
        (KATIB, "loss=0.3 accuracy=0.9 loss=0.2", {"loss": 0.2, "accuracy": 0.9}),
        (
            r"{name: (\w+), value: ((-?\d+)(\.\d+)?)}",
            "{name: loss, value: 4};{name: f1, value: 1}",
            {"loss": 4, "f1": 1},
        ),
        (r"loss is (?P<loss>\S+)", "accuracy=0.9 and the loss is 0.25.", {"loss": 0.25}),
        (r"loss is (?P<loss>\S+)", "loss is 25%, at last", {"loss": 25}),
        (r"a (?P<loss>\d+)|b (?P<size>\d+)", "b 2, a 1", {"loss": 1, "size": 2}),
        (r"(?P<size>\d+),(?P<loss>[\d.]+),", "12,0.5,7", {"size": 12, "loss": 0.5}),
        (r"model-(?P<loss>[\d.]+)", "model-0.5.pt", {"loss": 0.5}),
        (KATIB, "loss=\u22120.5", {"loss": -0.5}),
        (r"loss.*?(?P<loss>[\d.]+)", "loss \u22120.5", {"loss": -0.5}),
        ("loss (?P<loss>[+\u22120-9.]+)", "loss \u22120.5", {"loss": -0.5}),
        (KATIB, "loss=1.e-3", {"loss": 0.001}),
        (KATIB, "loss=-inf", {"loss": -math.inf}),
        (r"loss.*?(?P<loss>\d\.\d)", "loss: -2.54e-07", {"loss": -2.54e-7}),
    ],
)
def test_each_match_gives_the_whole_of_its_number(pattern, text, metrics):
    [point], warnings = read(text, pattern)
    assert (point.metrics, warnings) == (metrics, [])


@pytest.mark.parametrize("word", ["", "None", "information", "-", "1,234.5", "0,35", "1.2.3", "1" * 80])
@pytest.mark.parametrize("pattern", [KATIB, r"loss=(?P<loss>\S*)", r"loss=(?P<loss>\d*).*"])
def test_neither_a_prefix_nor_empty_text_passes_for_a_number(pattern, word):
    points, [ignored, missing] = read(f"loss={word}", pattern)
    assert points == []
    assert "not a plain number" in ignored
    assert missing == "found no loss in the output, with trial.metrics.patterns"


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    st.floats(allow_nan=False), st.sampled_from([KATIB, r"loss=\D*(?P<loss>\d?)", r"=(?P<loss>\S+)"]), st.text(" ;x")
)
def test_a_number_is_read_exactly_however_little_of_it_is_captured(value, pattern, rest):
    points, _ = read(f"loss={value!r} {rest}", pattern)
    assert settled(points) == [(None, value)] or (math.isinf(value) and points == [])


def test_a_group_stands_for_a_name_that_it_cannot_spell_and_for_the_step():
    text = "round #0 gave 0.5\nround #1 gave 0.25\n"
    pattern = r"#(?P<epoch>\d+) gave (?P<val_loss>\S+)"
    points, _ = read(text, pattern, objectives=["val/loss"], fidelity="epoch", resource=9)
    assert settled(points, "val/loss") == [(1, 0.5), (2, 0.25)]


def test_steps_are_still_read_in_the_usual_way():
    text = "epochs=9\nEpoch 1/9\nloss 0.5\nEpoch 2/9\nloss 0.25 loss=7\n"
    points, _ = read(text, r"(loss) (\S+)", fidelity="epoch", resource=9)
    assert settled(points) == [(1, 0.5), (2, 0.25)]


def test_only_the_users_patterns_go_through_the_given_compiler_and_its_errors_pass():
    def limited(pattern):
        def finditer(text):
            if "slow" in text:
                raise TimeoutError
            return re.finditer(pattern, text)

        compiled.append(pattern)
        return SimpleNamespace(finditer=finditer)

    compiled = []
    reader = OutputReader(assignment(source={"patterns": [KATIB]}, fidelity="epoch", resource=9), compile=limited)
    assert (settled(reader.feed(b"loss=2\n")), compiled) == ([(None, 2)], [KATIB])
    with pytest.raises(TimeoutError):
        reader.feed(b"slow\n")
