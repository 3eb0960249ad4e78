import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import jsonpatch
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard.api.validation import parse_study
from halvard.local.folder import LocalError
from halvard.studies import StudyError, steering
from halvard.studies.settings import params_in, prior_in
from tests.cli.project import manifest
from tests.studies.conftest import PARAMETERS

STUDY = parse_study(manifest(parameters=PARAMETERS))


def put(path, value):
    return [{"op": "add", "path": path, "value": value}]


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        (put("/spec/trial/function", "other:main"), "cannot be steered"),
        (put("/spec", {}), "cannot be steered"),
        (put("/status/phase", "Failed"), "cannot be steered"),
        ([{"op": "move", "from": "/spec/trial", "path": "/spec/budget"}], "op that is"),
        (put("/spec/parameters/2/values/-", "adam"), "new text"),
        (put("/spec/parameters/-", {"name": "other", "type": "int", "min": 0, "max": 1}), "new text"),
        (put("/spec/parameters/9/min", 0), "does not fit"),
        ([{"op": "add", "path": "/spec/suspend"}], "does not fit"),
        (put("/spec/parameters/0/prior", {"value": 5}), "lr is never 5"),
        (put("/spec/budget/trials", 9) + put("/spec/suspend", "yes"), "spec.suspend"),
        (put("/spec/budget/fullTrainings", float("nan")), "spec.budget.fullTrainings"),
        ({"op": "add"}, "is a list"),
    ],
)
def test_a_bad_patch_changes_nothing(source, patch, words):
    before = source.study()
    with pytest.raises(StudyError, match=words):
        source.edit(patch)
    assert source.study() == before


def test_a_patch_from_before_another_edit_is_refused(source):
    study = source.study()
    source.edit(steering.hand_pick(study, {"lr": 0.5}))
    with pytest.raises(StudyError, match="edited meanwhile"):
        source.edit(steering.hand_pick(study, {"lr": 0.25}))
    assert source.study().spec.hand_picked == [{"lr": 0.5}]


def test_edits_at_once_all_land(source):
    source.edit(put("/spec/handPicked", []))
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: source.edit(put("/spec/handPicked/-", {"layers": n})), range(1, 9)))
    assert sorted(pick["layers"] for pick in source.study().spec.hand_picked) == [*range(1, 9)]


def test_steering_outlasts_the_manifest_unless_that_changes_the_same_field(source, folder, apply):
    source.edit(steering.prior(source.study(), "lr", 0.01) + put("/spec/budget/trials", 9))
    steered = source.edit(steering.hand_pick(source.study(), {"layers": 2}))
    for _ in range(2):
        again = apply()
        assert (again.spec, again.metadata.generation) == (steered.spec, steered.metadata.generation)

    spec = apply(parameters=PARAMETERS[::-1], budget={"trials": 20}, handPicked=[{"layers": 3}]).spec
    assert spec.parameters[2].prior.value == 0.01
    assert (spec.budget.trials, spec.hand_picked) == (20, [{"layers": 3}, {"layers": 2}])
    assert folder.steering().overruled == ["spec.budget.trials is 9"]

    narrower = [PARAMETERS[0] | {"min": 0.1}, *PARAMETERS[1:]]
    with pytest.raises(LocalError, match=r"(?s)lr is never 0\.01.*steering\.json"):
        apply(parameters=narrower)
    folder.steering_file.unlink()
    assert apply(parameters=narrower).spec.hand_picked is None


def test_running_again_resumes_a_study_that_steering_suspended(source, apply):
    assert source.edit(put("/spec/suspend", True)).spec.suspend
    assert not apply().spec.suspend


def test_the_text_holds_a_patch_for_the_manifest_and_the_command(source):
    study = source.edit(steering.hand_pick(source.study(), {"layers": 2}))
    patch = steering.hand_pick(study, {"mode": "it's $(x)\n"}) + steering.prior(study, "lr", 1e-5, "high")
    text = steering.as_text(study, patch)

    assert json.loads(shlex.split(text.splitlines()[-1].removeprefix("# "))[-1]) == patch
    committed = json.loads(yaml.safe_load(text)["patches"][0]["patch"])
    assert (
        parse_study(jsonpatch.apply_patch(manifest(parameters=PARAMETERS), committed)).spec == source.edit(patch).spec
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(1e-6, 1), st.integers(1, 8), st.sampled_from(PARAMETERS[2]["values"]), st.text(max_size=8))
def test_typed_values_come_back_and_anything_else_is_explained(lr, layers, mode, noise):
    word = json.dumps(mode) if mode == "1" or not isinstance(mode, str) else mode
    assert repr(params_in(STUDY, f"mode={word},lr={lr},layers={layers}")["mode"]) == repr(mode)
    assert params_in(STUDY, f"lr={lr},layers={layers}") == {"lr": lr, "layers": layers}
    assert repr(prior_in(STUDY, f"mode={word}")) == repr(("mode", mode, "medium"))
    assert prior_in(STUDY, f"mode={word}:low") == ("mode", mode, "low")
    for parse in (params_in, prior_in):
        with pytest.raises(StudyError):
            parse(STUDY, f"layers=x{noise}")


@pytest.mark.parametrize(
    ("parse", "text", "words"),
    [
        (params_in, "layer=2", "layers"),
        (params_in, "layers=2.5", "whole number from 1 to 8"),
        (params_in, "lr=nan", "number from"),
        (params_in, "lr", "NAME=VALUE"),
        (params_in, "lr=0.1,lr=0.2", "twice"),
        (prior_in, "lr=0.1:sure", "low, medium or high"),
    ],
)
def test_a_mistyped_setting_names_the_remedy(parse, text, words):
    with pytest.raises(StudyError, match=words):
        parse(STUDY, text)
