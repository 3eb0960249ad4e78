"""A revision is a run of trials whose results compare with each other, because the same program made them.

Each Trial holds its revision and a digest of its program, so the present revision follows from the spec and the Trials
alone, whichever edits the operator missed and wherever it was killed.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from halvard.api import names
from halvard.api.base import GROUP, Metadata
from halvard.api.cause import Cause
from halvard.api.spec import StudySpec
from halvard.api.tasks import has_late_parameters
from halvard.api.trial import Trial, TrialSpec

LABEL = f"{GROUP}/revision"
SUPERSEDED = Cause("Superseded", "The study was edited, which began a new revision.")

# A change to any of these lists would start a revision in studies that nobody has edited.
HOUSING = ("gpus", "perWorker", "queue", "resources", "timeout", "reuse")  # the fields of `trial` that start none
_OF_A_CONTAINER = ("image", "command", "args", "env", "envFrom", "workingDir")
_OF_A_VOLUME = ("configMap", "image")  # these hold code, and Kustomize renames a ConfigMap whose content changes
_HOUSING_IN_A_RESOURCE = {
    *("resources", "resourcesPerNode", "computeResources", "sizeLimit"),
    *("labels", "annotations", "imagePullPolicy", "imagePullSecrets"),
    *("affinity", "nodeSelector", "tolerations", "topologySpreadConstraints", "runtimeClassName"),
    *("priority", "priorityClassName", "podPriorityClassName", "schedulerName", "schedulingPolicy"),
    *("activeDeadlineSeconds", "timeout", "timeouts", "backoffLimit", "ttlSecondsAfterFinished", "ttlStrategy"),
}


@dataclass(frozen=True)
class Revision:
    number: int
    program: str

    @classmethod
    def of(cls, spec: StudySpec, trials: Sequence[Trial]) -> Self:
        """An edit that is undone before it has started or stopped a trial leaves the revision as it was."""
        program, latest = digest(spec), max((trial.spec.revision for trial in trials), default=1)
        own = [trial for trial in trials if trial.spec.revision == latest]
        replaced = any(
            trial.spec.program not in (None, program) or trial.status.reason == SUPERSEDED.reason for trial in own
        )
        # A program that gains or loses an input is a new one too, if no trial was run with the right ones.
        needed, known = {p.name for p in spec.parameters if not p.when}, {p.name for p in spec.parameters}
        rewired = bool(own) and not any(needed <= trial.spec.params.keys() <= known for trial in own)
        return cls(latest + (replaced or (rewired and not has_late_parameters(spec))), program)

    def holds(self, trial: Trial) -> bool:
        return trial.spec.revision == self.number


def labels(study: Metadata, trial: TrialSpec) -> dict[str, str]:
    return names.labels(study) | {LABEL: str(trial.revision)}


def digest(spec: StudySpec) -> str:
    """Of all that gives a result its meaning. Defaults are left out, so a field that Halvard gains changes nothing."""
    models = {"trial": spec.trial, "fidelity": spec.fidelity, "instances": spec.instances, "task": spec.task}
    given: dict[str, Any] = {
        name: model.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        for name, model in models.items()
        if model
    }
    given.get("task", {}).pop("output", None)
    trial = given.pop("trial", {})
    given["trial"] = {field: value for field, value in trial.items() if field not in HOUSING} | {
        "podTemplate": _pod(trial.get("podTemplate", {}).get("spec", {})),
        "resource": _resource(trial.get("resource")),
    }
    return hashlib.sha256(json.dumps(_bare(given), sort_keys=True).encode()).hexdigest()[:16]


def _pod(spec: dict[str, Any]) -> dict[str, Any]:
    wanted = {"containers": _OF_A_CONTAINER, "initContainers": _OF_A_CONTAINER, "volumes": _OF_A_VOLUME}
    return {
        part: [{field: item.get(field) for field in fields} for item in spec[part] if isinstance(item, dict)]
        for part, fields in wanted.items()
        if isinstance(spec.get(part), list)
    }


def _resource(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_resource, value)]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("containers"), list):
        return _pod(value)
    return {key: _resource(child) for key, child in value.items() if key not in _HOUSING_IN_A_RESOURCE}


def _bare(value: Any) -> Any:
    """Without what is empty, and with 1.0 as 1, which is how a cluster stores it."""
    if isinstance(value, dict):
        return {key: bare for key, child in value.items() if (bare := _bare(child)) is not None} or None
    if isinstance(value, list):
        return [bare for bare in map(_bare, value) if bare is not None] or None
    return int(value) if isinstance(value, float) and value.is_integer() else value
