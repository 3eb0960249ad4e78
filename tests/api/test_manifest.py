import json
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard.api.manifest import read_study
from halvard.api.study import Study
from halvard.api.validation import InvalidStudyError, parse_study
from tests.api.manifests import SCALARS, SPEC, TEXT, study, with_scalars

Read = Callable[[str | bytes], Study]

quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)
CHOICES = '["on", "010", "1.10"]'
CONFIG_MAP = "kind: ConfigMap\ndata: {debug: yes, since: 2024-01-01}\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory: pytest.TempPathFactory) -> Read:
    path = tmp_path_factory.mktemp("manifests") / "study.yaml"

    def read(content: str | bytes) -> Study:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_study(path)

    return read


def refusal(read: Read, content: str | bytes) -> str:
    with pytest.raises(InvalidStudyError) as error:
        read(content)
    return str(error.value)


def test_a_bare_exponent_is_a_number_and_quoted_choices_stay_text(read: Read) -> None:
    lr, mode = read(TEXT).spec.parameters
    assert (lr.min, mode.values) == (0.00001, ["on", "010", "1.10"])


def test_scalars_mean_what_they_mean_to_kubectl(read: Read) -> None:
    scalars = read(with_scalars(SCALARS)).spec.trial.pod_template["spec"]["scalars"]
    assert list(map(repr, scalars)) == list(map(repr, SCALARS.values()))


def test_ordinary_numbers_are_fine_as_choices(read: Read) -> None:
    values = read(TEXT.replace(CHOICES, "[0, 0.5, 1.0, 10, 1.0e-4, 1_000]")).spec.parameters[1].values
    assert repr(values) == "[0, 0.5, 1, 10, 0.0001, 1000]"


def test_choices_whose_spelling_would_be_lost_are_refused(read: Read) -> None:
    assert refusal(read, TEXT.replace(CHOICES, "[on, 010, 1.10]")).splitlines() == [
        "spec.parameters[1].values[0]: line 8: on is a boolean to some tools and text to others; "
        'write "on", or true or false',
        'spec.parameters[1].values[1]: line 8: 010 would reach the trial as 8; write 8, or "010" to keep it as text',
        "spec.parameters[1].values[2]: line 8: 1.10 would reach the trial as 1.1; "
        'write 1.1, or "1.10" to keep it as text',
    ]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("1e-5", '"1e-5"', 'spec.parameters[0].min: must be a number, not "1e-5"; remove the quotes'),
        ("1e-5", "0,001", "spec.parameters[0].1: line 7: has no value"),
        ("max: 1,", "max: .inf,", "spec.parameters[0].max: line 7: must be finite"),
        ("log: true", "log: yes", "spec.parameters[0].log: line 7: yes is a boolean"),
        ("name: mode", "name: n", "spec.parameters[1].name: line 8: n is a boolean"),
        (CHOICES, "[2024-01-01]", "spec.parameters[1].values[0]: line 8: 2024-01-01 is a date"),
        (CHOICES, "[1], when: {lr: [010]}", "spec.parameters[1].when.lr[0]: line 8: 010 would"),
        ("trials: 10", "trials: 10, trials: 20", "spec.budget.trials: line 9: is given twice"),
        ("trials: 10", "trials: 10, <<: {trials: 20}", "spec.budget.trials: line 9: is set again"),
        ("trials: 10", "trials: 1,000", "spec.budget.0: line 9: has no value"),
        ("trials: 10", "trials:10", "line 9"),
        ("trials: 10", "<<: 5", "spec.budget: line 9: << takes a map"),
        ("trials: 10", "trials: {{ .Values.trials }}", "fill in any {{ template }}"),
        ("trials: 10", "trials: !!python/name:os.sep ''", "!!python/name:os.sep is not supported"),
        ("trials: 10", "trials: *missing", "line 9: found undefined alias"),
        ("  budget", "\tbudget", "indent with spaces"),
        ("{trials: 10}", "&loop {trials: *loop}", "alias"),
        ("{trials: 10}", "[" * 100 + "]" * 100, "nested over 64 levels"),
        ("name: example", "name: a, namspace: b", "metadata.namspace: is not a field; did you mean namespace?"),
        ("kind: Study", "kind: study", "holds no Study, only study"),
        ("v1alpha1", "v1", "did you mean halvard.dev/v1alpha1?"),
        ("apiVersion: halvard.dev/v1alpha1\n", "", "apiVersion: is required"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes_are_named(read: Read, old: str, new: str, says: str) -> None:
    assert says in refusal(read, TEXT.replace(old, new))


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "holds no Study"),
        (b"just text", "holds no Study"),
        (f"{TEXT}---\n{TEXT}".encode(), "holds 2 studies (lines 1, 14)"),
        (f"# café\n{TEXT}".encode("latin-1"), "save it as UTF-8"),
        (b"#" * 2**22, "over 3 MiB"),
    ],
    ids=["empty", "text", "two", "latin-1", "huge"],
)
def test_files_that_hold_no_single_study(read: Read, content: bytes, says: str) -> None:
    assert says in refusal(read, content)


def test_a_file_that_cannot_be_read_is_named(tmp_path: Path) -> None:
    with pytest.raises(InvalidStudyError, match=r"absent\.yaml: cannot be read: No such file"):
        read_study(tmp_path / "absent.yaml")


def test_aliases_cannot_expand_without_bound(read: Read) -> None:
    levels = [f"&a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert "grows too large" in refusal(read, with_scalars(["&a0 x", *levels]))


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n"),
        f"---\n# nothing\n---\n{CONFIG_MAP}---\n{TEXT}...\n",
        f"kind: List\nitems:\n-\n{textwrap.indent(CONFIG_MAP, '  ')}-\n{textwrap.indent(TEXT, '  ')}",
        TEXT + "    env:\n  fidelity: null\n",
        TEXT.replace("trials: 10", "<<: [{trials: 10}, {trials: 20}]"),
        TEXT.replace("trials: 10", "<<: {trials: 20}, trials: 10.0"),
        json.dumps(yaml.safe_load(TEXT.replace("1e-5", "1.0e-5")), indent="\t"),
    ],
    ids=["bom", "utf-16", "crlf", "documents", "list", "nulls", "merges", "override", "json"],
)
def test_other_forms_of_the_same_study(read: Read, content: str | bytes) -> None:
    assert read(content) == read(TEXT)


choices = st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.text(st.characters(codec="utf-8", max_codepoint=0xFFFF))
choices |= st.floats(allow_nan=False, allow_infinity=False).filter(lambda number: number % 1)
anything = st.recursive(
    st.none() | choices | st.floats() | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "spec", "lr"]), inner),
    max_leaves=5,
)


def paths(value: Any) -> list[str]:
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else []
    return [path for key, child in children for path in [str(key), *(f"{key}.{rest}" for rest in paths(child))]]


@quick
@given(choice=choices.filter(lambda choice: choice != "sgd"))
def test_any_choice_survives_json(read: Read, choice: Any) -> None:
    text = json.dumps(study({"parameters.1.values.0": choice}))
    assert repr(read(text).spec.parameters[1].values[0]) == repr(choice)


@quick
@given(
    path=st.sampled_from([*paths(SPEC), "trial.podTemplate", "trial.env", "parameters.2.when.depth"]), value=anything
)
def test_any_value_anywhere_is_refused_by_field_or_makes_a_valid_study(path: str, value: Any) -> None:
    try:
        parsed = parse_study(study({path: value}))
    except InvalidStudyError as error:
        assert all(line.startswith("spec.") for line in str(error).split("\n"))
    else:
        assert parse_study(parsed.dump()).spec.parameters == parsed.spec.parameters


@quick
@given(
    start=st.integers(0, len(TEXT)), length=st.integers(0, 5), noise=st.text("{}[]:,-&*!|>'\"#%? \n\t01.e<", max_size=4)
)
def test_a_damaged_file_is_refused_or_makes_a_valid_study(read: Read, start: int, length: int, noise: str) -> None:
    try:
        parsed = read(TEXT[:start] + noise + TEXT[start + length :])
    except InvalidStudyError as error:
        assert ": " in str(error)
    else:
        assert parse_study(parsed.dump()) == parsed
