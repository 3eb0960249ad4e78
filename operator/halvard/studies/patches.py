"""Which JSON Patches may steer a study. A web page sends them, so none may change what a trial runs."""

import json
from typing import Any

import jsonpatch
import jsonpointer

from halvard.api.spec import StudySpec
from halvard.api.study import Study
from halvard.api.validation import InvalidStudyError, check_edit, parse_study

Patch = list[dict[str, Any]]

STEERABLE = ("parameters", "handPicked", "preferences", "fidelity", "budget", "suspend")
MOST_OPERATIONS = 1000
STALE = "The study was edited meanwhile, so nothing was changed. Look at it again, and repeat the edit."


def patched(body: dict[str, Any], patch: Patch) -> Study:
    """The stored resource `body` after the patch, checked as any edit is."""
    _check_operations(patch)
    try:
        edited = jsonpatch.apply_patch(body, json.loads(json.dumps(patch)))
    except jsonpatch.JsonPatchTestFailed as error:
        raise InvalidStudyError(STALE) from error
    except (jsonpatch.JsonPatchException, jsonpointer.JsonPointerException, TypeError, ValueError) as error:
        raise InvalidStudyError(f"The patch does not fit the study: {str(error)[:200]}") from error
    old, new = Study.model_validate(body), parse_study(edited)
    check_edit(old, new.spec)
    if added := sorted(_words(new.spec) - _words(old.spec)):
        raise InvalidStudyError(
            f"{added[0]} is new text that would reach the trial's program, which steering cannot add; edit the manifest"
        )
    return new


def _check_operations(patch: object) -> None:
    if not isinstance(patch, list) or not 0 < len(patch) <= MOST_OPERATIONS:
        raise InvalidStudyError(f"A patch is a list of 1 to {MOST_OPERATIONS} operations.")
    for each in patch:
        op, path = (each.get("op"), each.get("path")) if isinstance(each, dict) else (None, None)
        if op not in ("test", "add", "replace", "remove") or not isinstance(path, str):
            raise InvalidStudyError("Each operation needs a path, and an op that is test, add, replace or remove.")
        if op != "test" and path.split("/")[:3] not in (["", "spec", field] for field in STEERABLE):
            raise InvalidStudyError(
                f"{path[:200]} cannot be steered; edit the manifest. Steering takes spec.{', spec.'.join(STEERABLE)}."
            )


def _words(spec: StudySpec) -> set[str]:
    """Names and choices are put into a command, where a shell may read them."""
    names = [each.name for each in (*spec.parameters, spec.fidelity) if each]
    choices = ((p.name, value) for p in spec.parameters for value in p.values or [] if isinstance(value, str))
    return {*names, *(f"{name}={json.dumps(value)}" for name, value in choices)}
