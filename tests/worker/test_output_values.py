import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard_trial.output import OutputReader, Tail
from halvard_trial.output.lines import MAX_LINE
from halvard_trial.output.values import MAX_NAMES
from tests.worker.harness import assignment, settled


def read(text, objective="loss"):
    reader = OutputReader(assignment(objectives=[objective]))
    return reader.feed(text.encode()) + reader.finish()


@pytest.mark.parametrize(
    ("line", "objective", "value"),
    [
        ("loss = 0.3", "loss", 0.3),
        ("INFO:root:loss:0.3", "loss", 0.3),
        ("acc=0.1,loss=0.3,lr=2", "loss", 0.3),
        ("The final loss: 0.3.", "loss", 0.3),
        ("(loss: 0.3)", "loss", 0.3),
        ("loss=0.3|acc=1", "loss", 0.3),
        ("accuracy: 97.5%", "accuracy", 97.5),
        ("loss=-inf", "loss", -math.inf),
        ("loss=\u22125e\u22121", "loss", -0.5),
        *[(line, "loss", 1) for line in ("{'loss': 1}", "'loss=1'", "loss=1 234 samples", "loss=1\u00a0acc=2")],
        ('{"eval": {"loss": 0.3}, "a": {"b": {"loss": 9}}, "config": {"loss": "mse"}}', "loss", 0.3),
        ('{"eval": {"loss": 8}, "train": {"loss": 9}, "loss": 0.3}', "loss", 0.3),
        ("\x1b[1mloss\x1b[0m: \x1b[32m0.3\x1b[0m", "loss", 0.3),
        ("loss=0.55\b\b4", "loss", 0.45),
        ("9/9 - 1s - loss: 0.52 - val_loss: 0.61 - val_loss_ema: 0.70", "val_loss", 0.61),
        ("loss: 0.52 - val_loss: 0.61 - eval/loss: 1 - val-loss: 2 - val.loss: 3", "loss", 0.52),
        ("{'eval/loss': 0.33, 'epoch': 2.0}", "eval/loss", 0.33),
        ("{'loss': '3e-1'}", "loss", 0.3),
        ("{'loss': np.float32(0.3)}", "loss", 0.3),
        ("{'loss': tensor(0.3000, device='cuda:0', grad_fn=<Mean>)}", "loss", 0.3),
        ("loss=array([0.3])", "loss", 0.3),
        ('12:00:01 INFO {"loss": 0.3, "note": null}', "loss", 0.3),
        ('{"eval": {"loss": 0.3}}', "loss", 0.3),
        ('{"loss": 0.3, "train": {"loss": 9}}', "loss", 0.3),
        ('{"eval": {"loss": 0.3}, "train": {"loss": 9}}', "eval.loss", 0.3),
        ('{"eval": {"loss": 0.3}, "train": {"loss": 9}}', "eval/loss", 0.3),
        ('{"level": "info", "message": "loss=0.3"}', "loss", 0.3),
        ("Epoch[1] Validation-accuracy=0.9", "Validation-accuracy", 0.9),
        ("Train accuracy: 1 Test accuracy: 0.9", "Test accuracy", 0.9),
        ("précision=0.9", "précision", 0.9),
        ("mAP@0.5(B): 0.9", "mAP@0.5(B)", 0.9),
    ],
)
def test_reads(line, objective, value):
    assert settled(read(line + "\n", objective), objective) == [(None, value)]


@pytest.mark.parametrize(
    "text",
    [
        *["1,234.5", "12ms", "3/10", "3 / 10", "10:00:00", "2026-03-01", "1.2.3", "1e", "0x1f", "1_000", "1" * 70],
        *["info", "nano", "[0.3, 0.4]", "tensor([0.35, 0.4])", "Huber(1.0)", "True", ""],
    ],
)
def test_is_not_a_value(text):
    assert settled(read(f"loss={text}\n")) == []


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.floats(), st.sampled_from(["loss={!r}", "a: 1 - loss: {!r} - b: 2", "{{'loss': {!r}}}", "loss={:.17e},"]))
def test_any_float_is_read_exactly(value, layout):
    assert repr(settled(read(layout.format(value)))) == repr([(None, value)])


def test_the_other_names_are_kept_when_the_objective_never_comes():
    points = read("train_loss=0.5\n{'val acc': 0.7}\n")
    assert [point.metrics for point in points] == [{"train_loss": 0.5, "val acc": 0.7}]


@pytest.mark.parametrize(
    "line", ["[" * 3000, '{"step": 1, "metrics": {"loss": %s}}' % ("9" * 400)], ids=["deep", "huge"]
)
def test_a_stray_line_among_relayed_records_is_passed_over(line):
    reading = OutputReader(assignment(source={"endpoint": {}}))
    text = f'{line}\n{{"step": null, "metrics": {{"loss": 0.5}}}}\n'
    assert settled(reading.feed(text.encode()) + reading.finish()) == [(None, 0.5)]


def test_a_flood_of_names_does_not_push_out_the_objective():
    [point] = read(" ".join(f"m{number}=1" for number in range(5_000)) + " loss=0.3\n")
    assert (len(point.metrics), point.metrics["loss"]) == (MAX_NAMES, 0.3)


def test_a_long_line_is_not_cut_inside_a_number():
    assert settled(read("x" * (MAX_LINE - 9) + " loss=0.123456\n")) == [(None, 0.123456)]


@pytest.mark.parametrize(
    "unit", ["a", "a.", "a=", "'a ", "1,", " ", "\x1b[", "\x1b]", "x\b", "epoch ", '{"a":', " [00:00, 1it/s", "\xff"]
)
def test_reading_recovers_after_a_huge_odd_line(unit):
    reader = OutputReader(assignment(fidelity="epoch"))
    points = reader.feed(unit.encode("latin-1") * (70_000 // len(unit)) + b"}\nloss=0.3\n")
    assert settled(points) == [(None, 0.3)]


def test_streams_do_not_cut_into_each_other():
    reader = OutputReader(assignment())
    points = reader.feed(b"loss=0.1") + reader.feed(b"5 warnings\n", "stderr") + reader.feed(b"23\n")
    assert settled(points) == [(None, 0.123)]


def test_the_tail_is_what_a_person_would_see():
    tail = Tail()
    tail.feed(b"\x1b[31mred\x1b[0m\r\n\r10%\r50%\r100%\nno line break")
    assert tail.text() == "red\n100%\nno line break"
    tail.feed(b"".join(b"\n%099d" % number for number in range(100)))
    assert tail.text().splitlines() == [f"{number:099d}" for number in range(80, 100)]


@pytest.mark.parametrize("word", ["1'234.5", "1\u2019234.5", "1\u00a0234,5", "1\u202f234,5"])
@pytest.mark.parametrize("source", [{}, {"patterns": [r"loss=(?P<loss>\d+)"]}])
def test_a_number_in_groups_gives_a_warning_and_no_value(word, source):
    reader = OutputReader(assignment(source=source))
    assert reader.feed(f"loss={word}\n".encode()) == []
    assert "not a plain number" in reader.take_warnings()[0]


@pytest.mark.parametrize("between", [", ", "}\n{"])
def test_two_paths_to_one_objective_are_a_failure(between):
    reader = OutputReader(assignment())
    points = reader.feed(('{"eval": {"loss": 0.9}' + between + '"train": {"loss": 0.1}}').encode()) + reader.finish()
    assert "both eval.loss and train.loss" in reader.failure
    assert (None, 0.1) not in settled(points)


@pytest.mark.parametrize("fields", [{}, {"fidelity": "epoch", "resource": 3}])
@pytest.mark.parametrize(
    ("log", "last"),
    [
        ([(1, 0.1), (2, "null"), (3, "null")], "nan"),
        ([(1, 0.1), (2, "null"), (3, 0.2)], "0.2"),
        ([(1, "null"), (2, "null"), (3, 0.2), (3, "null")], "0.2"),
    ],
)
def test_null_is_nan_only_as_the_last_word_in_a_later_step(log, last, fields):
    reader = OutputReader(assignment(**fields))
    points = reader.feed("".join(f'{{"epoch":{epoch},"loss":{loss}}}\n' for epoch, loss in log).encode())
    assert all(math.isfinite(loss) for _, loss in settled(points))
    assert str(settled(points + reader.finish())[-1][1]) == last


def test_null_is_not_judged_at_a_pause_but_at_the_end_of_the_resumed_run():
    first = OutputReader(assignment(fidelity="epoch", resource=2, pauses=True))
    assert settled(first.feed(b'{"epoch":1,"loss":0.1}\n{"epoch":2,"loss":null}\n') + first.finish()) == [(1, 0.1)]
    second = OutputReader(assignment(fidelity="epoch", start=2, resource=3))
    assert str(settled(second.feed(b'{"epoch":3,"loss":null}\n') + second.finish())) == "[(3, nan)]"
