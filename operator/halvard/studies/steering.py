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
    name, namespace = study.metadata.name, study.metadata.namespace
    operations = ",\n       ".join(map(json.dumps, _for_manifest(patch, after(study, patch).spec.dump())))
    command = ["kubectl", "patch", f"studies.{GROUP}", name, *(["--namespace", namespace] if namespace else [])]
    return (
        "# For kustomization.yaml:\n"
        "patches:\n"
        f"  - target: {json.dumps({'group': GROUP, 'kind': 'Study', 'name': name})}\n"
        f"    patch: |-\n      [{operations}]\n"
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


def _for_manifest(patch: Patch, spec: dict[str, Any]) -> Patch:
    """A manifest has no generation, and may lack the items that earlier steering added, so lists are given whole."""
    lists = {f"/spec/{field}": spec[field] for field in ("handPicked", "preferences") if field in spec}
    touched = {path: items for path, items in lists.items() if any(each["path"].startswith(path) for each in patch)}
    others = [each for each in patch if not each["path"].startswith((GENERATION, *touched))]
    return others + [{"op": "add", "path": path, "value": items} for path, items in touched.items()]
