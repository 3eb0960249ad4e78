import math
import subprocess
import sys

import numpy as np
import pytest

from halvard.api.schema import schema_of
from halvard.api.spec import Budget
from halvard.api.study import Study
from halvard.api.validation import InvalidStudyError, check_edit, cluster_problems, parse_spec, parse_study
from tests.api.cases import BAD, GOOD
from tests.api.cases.edits import EDITS, Edit
from tests.api.manifests import PBT, Bad, Changes, study


def problems(changes: Changes) -> list[str]:
    with pytest.raises(InvalidStudyError) as refusal:
        parse_study(study(changes), on_cluster=True)
    return str(refusal.value).splitlines()


@pytest.mark.parametrize("changes", GOOD.values(), ids=GOOD)
def test_a_good_study_is_accepted_and_so_is_its_dump(changes: Changes) -> None:
    parsed = parse_study(study(changes), on_cluster=True)
    assert parse_study(parsed.dump(), on_cluster=True) == parsed


@pytest.mark.parametrize("bad", BAD.values(), ids=BAD)
def test_a_bad_study_is_refused_in_one_line_that_names_the_field(bad: Bad) -> None:
    [line] = problems(bad.changes)
    assert line.startswith(f"spec.{bad.field}: ")
    assert bad.says in line


def test_every_rule_is_broken_by_some_bad_study() -> None:
    """So a new rule gets an entry in the table, where its CEL and its Python are compared."""

    def rules(node: dict) -> list:
        children = [*node.get("properties", {}).values(), *([node["items"]] if "items" in node else [])]
        return [*node.get("rules", ()), *(rule for child in children for rule in rules(child))]

    seen = "\n".join(line for bad in BAD.values() for line in problems(bad.changes))
    worded = [rule for rule in rules(schema_of(Study)) if hasattr(rule, "holds")]
    assert [rule.message for rule in worded if rule.message not in seen] == []


def test_a_broken_parameter_is_the_only_complaint_of_what_refers_to_it() -> None:
    knowledge = {"parameters.0.prior.value": 1, "handPicked": [{"lr": 1}], "forbidden": [{"above": {"lr": 0.5}}]}
    assert [line.partition(":")[0] for line in problems(knowledge | {"parameters.0.max": None})] == [
        "spec.parameters[0].max"
    ]


def test_all_problems_are_listed() -> None:
    lines = problems({"parameters.0.min": 0, "parameters.3.max": None, "budget": {}, "trial.args": ["$(dept)"]})
    fields = ["spec.parameters[0].min", "spec.parameters[3].max", "spec.budget", "spec.trial.args[0]"]
    assert [line.partition(":")[0] for line in lines] == fields


@pytest.mark.parametrize("number", [math.nan, math.inf])
@pytest.mark.parametrize("field", ["parameters.0.max", "parameters.1.values.0", "objectives.0.goal", "fidelity.max"])
def test_numbers_must_be_finite(field: str, number: float) -> None:
    assert "must be finite" in problems({field: number})[0]


def test_what_only_a_cluster_needs_is_listed_apart() -> None:
    local = parse_study(study({"trial.image": None, "fidelity.promotion": "resume"}))
    assert [line.partition(":")[0] for line in cluster_problems(local)] == ["spec.storage", "spec.trial.image"]
    assert cluster_problems(parse_study(study({}))) == []


def test_a_study_is_read_as_the_api_server_returns_it() -> None:
    body = study({}) | {"status": {"observedGeneration": 2, "nextTrial": 7}}
    body["metadata"] |= {"uid": "u", "creationTimestamp": None, "managedFields": [{"fieldsV1": {"f:spec": {}}}]}
    assert parse_study(body).status.next_trial == 7


@pytest.mark.parametrize(
    ("metadata", "start"),
    [
        ({"name": "My_Study"}, "metadata.name: "),
        ({"generateName": "study-"}, "metadata.name: is required"),
        ({"name": "a", "labels": {"version": 1}}, "metadata.labels.version: must be a string"),
    ],
)
def test_metadata_is_checked_as_a_cluster_would(metadata: dict, start: str) -> None:
    with pytest.raises(InvalidStudyError) as refusal:
        parse_study(study({}) | {"metadata": metadata})
    assert str(refusal.value).startswith(start)


def test_the_library_needs_no_trial_and_keeps_its_callers_types() -> None:
    changes = {"trial": None, "parameters.1.values": ("sgd", 1.0, 2, True), "parameters.3.max": np.int64(8)}
    spec = parse_spec(study(changes)["spec"] | {"storage": None})
    assert repr(spec.parameters[1].values) == "['sgd', 1.0, 2, True]"
    assert repr(spec.parameters[3].max) == "8"


def test_the_library_refuses_what_is_no_map() -> None:
    with pytest.raises(InvalidStudyError, match=r'^spec: must be a map, not "study\.yaml"'):
        parse_spec("study.yaml")


def test_python_code_constructs_models_by_field_name() -> None:
    assert Budget(full_trainings=3).dump() == {"fullTrainings": 3}


@pytest.mark.parametrize("next_trial", [0, 1])
@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_edits(edit: Edit, next_trial: int) -> None:
    old = parse_study(edit.original() | {"status": {"nextTrial": next_trial}})
    try:
        check_edit(old, parse_study(edit.edited()).spec)
    except InvalidStudyError as error:
        assert next_trial or edit.fixed == "objectives"
        assert f"spec.{edit.fixed}: cannot change" in str(error)
        assert "create a new study" in str(error) and "warmStart" in str(error)
    else:
        assert edit.fixed is None or (not next_trial and edit.fixed != "objectives")


def test_changing_a_choice_from_one_to_true_is_an_edit() -> None:
    old = parse_study(study(PBT | {"parameters.1.values": ["sgd", 1]}) | {"status": {"nextTrial": 1}})
    with pytest.raises(InvalidStudyError, match=r"spec\.parameters"):
        check_edit(old, parse_study(study(PBT | {"parameters.1.values": ["sgd", True]})).spec)


def test_reading_a_study_imports_no_numerics() -> None:
    code = "import sys, halvard.api.manifest; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" not in modules
