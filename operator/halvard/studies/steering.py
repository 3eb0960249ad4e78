"""The edits that steer a study, as JSON Patches. Each holds only for the spec that it was made from."""

import json
import shlex
from collections.abc import Sequence
from typing import Any

from halvard.api.base import GROUP, Params, Value
from halvard.api.parameters import Parameter
from halvard.api.rules import suggest
from halvard.api.study import Study
from halvard.studies.patches import Patch, patched
from halvard.studies.source import StudyError, explaining

Front = Sequence[Sequence[float]]
GENERATION = "/metadata/generation"


def prior(study: Study, parameter: str, value: Value, confidence: str = "medium") -> Patch:
    """Adds the parameter's prior, or replaces it."""
    path = f"/spec/parameters/{study.spec.parameters.index(parameter_named(study, parameter))}"
    return [
        *_unedited(study),
        {"op": "test", "path": f"{path}/name", "value": parameter},
        {"op": "add", "path": f"{path}/prior", "value": {"value": value, "confidence": confidence}},
    ]


def hand_pick(study: Study, params: Params) -> Patch:
    return _appended(study, "handPicked", dict(params))


def preference(study: Study, prefer: Front, over: Front) -> Patch:
    return _appended(study, "preferences", {"prefer": [*map(list, prefer)], "over": [*map(list, over)]})


def parameter_named(study: Study, name: str) -> Parameter:
    parameters = {parameter.name: parameter for parameter in study.spec.parameters}
    if name not in parameters:
        remedy = suggest(name, parameters, f"give one of {', '.join(parameters)}")
        raise StudyError(f"{name} is not a parameter of {study.metadata.name}; {remedy}")
    return parameters[name]


def after(study: Study, patch: Patch) -> Study:
    """The study as the patch would leave it. Nothing is stored."""
    with explaining():
        return patched(study.dump(), patch)


def as_text(study: Study, patch: Patch) -> str:
    """YAML for a kustomization.yaml, and in a comment the command that makes the same edit at once."""
    spec, name, namespace = after(study, patch).spec.dump(), study.metadata.name, study.metadata.namespace
    lasting = [_whole_list(each, spec) for each in patch if each["path"] != GENERATION]  # a manifest has no generation
    operations = "".join(f"      - {line}\n" for line in dict.fromkeys(map(json.dumps, lasting)))
    command = ["kubectl", "patch", f"studies.{GROUP}", name, *(["--namespace", namespace] if namespace else [])]
    return (
        "# For kustomization.yaml:\n"
        "patches:\n"
        f"  - target: {json.dumps({'group': GROUP, 'kind': 'Study', 'name': name})}\n"
        f"    patch: |-\n{operations}"
        "# Or at once:\n"
        f"# {shlex.join([*command, '--type', 'json', '--patch', json.dumps(patch)])}\n"
    )


def _unedited(study: Study) -> Patch:
    """A patch cannot test that a field is absent, so it tests that nobody has edited the spec."""
    generation = study.metadata.generation
    return [{"op": "test", "path": GENERATION, "value": generation}] if generation else []


def _appended(study: Study, field: str, item: object) -> Patch:
    if field in study.spec.dump():
        return [*_unedited(study), {"op": "add", "path": f"/spec/{field}/-", "value": item}]
    return [*_unedited(study), {"op": "add", "path": f"/spec/{field}", "value": [item]}]


def _whole_list(operation: dict[str, Any], spec: dict[str, Any]) -> dict[str, Any]:
    """The manifest may lack the items that earlier steering added, or the list itself."""
    field = operation["path"].removeprefix("/spec/").removesuffix("/-")
    if operation["op"] == "add" and field in ("handPicked", "preferences"):
        return {"op": "add", "path": f"/spec/{field}", "value": spec[field]}
    return operation
