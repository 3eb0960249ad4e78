"""Any Kubernetes object as a trial: how to tell that it has ended, and which of its pods reports."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from halvard.api.base import Model
from halvard.api.rules import Check, Problem, Rule, Schema

Word = Annotated[str, Schema(minLength=1, maxLength=253)]
Resource = Annotated[
    dict[str, Any],
    Schema(
        properties={
            "apiVersion": {
                "type": "string",
                "maxLength": 253,
                "pattern": "^([a-z0-9][a-z0-9.-]*/)?[a-z0-9]+$",
                "hint": "a group and version, such as batch/v1",
            },
            "kind": {"type": "string", "maxLength": 63, "pattern": "^[A-Z][A-Za-z0-9]*$", "hint": "such as Job"},
            "metadata": {
                "type": "object",
                "properties": {
                    "namespace": {"type": "string"},
                    "labels": {"type": "object", "additionalProperties": {"type": "string"}},
                    "annotations": {"type": "object", "additionalProperties": {"type": "string"}},
                },
                "x-kubernetes-preserve-unknown-fields": True,
            },
        },
        required=["apiVersion", "kind"],
        open=True,
    ),
]


class Sign(Model):
    """Something in a workload's status: a condition, or the value of a field."""

    condition: Word | None = None
    """The type of one of its `status.conditions`."""
    status: Literal["True", "False"] = "True"
    """What that condition must say."""
    field: Word | None = None
    """A dotted path, such as `status.phase`."""
    values: Annotated[list[Word], Schema(minItems=1, maxItems=16)] | None = None
    """What that field may say. Numbers and booleans go in quotes."""

    rules = (
        Rule(
            "",
            "needs either condition, or field and values; write {condition: Complete} or "
            "{field: status.phase, values: [Succeeded]}",
            "has(self.condition) != has(self.field) && has(self.field) == has(self.values)",
            lambda sign: (sign.condition is not None) == (sign.field is None) == (sign.values is None),
        ),
    )


def _bad_labels(pod: "PrimaryPod") -> Iterator[Problem]:
    for key, value in (pod.labels or {}).items():
        if not re.fullmatch(r"[\w./-]+=[\w.-]*", f"{key}={value.replace('$(trial.workload)', 'name')}", re.ASCII):
            yield Problem("labels", f"{key[:99]}: {value[:99]} is not a label; use letters, digits, ., _ and -")


class PrimaryPod(Model):
    """The pod of a workload whose output holds the metrics."""

    labels: Annotated[dict[str, str], Schema(maxProperties=16)] | None = None
    """Labels that tell it from the others. `$(trial.workload)` stands for the workload's name."""
    container: Annotated[str, Schema(minLength=1, maxLength=63)] | None = None
    """The container that trains. The default is the usual one for the kind, or else the first."""

    rules = (Check("labels", "must be valid Kubernetes labels", _bad_labels),)


class Kind(NamedTuple):
    """What needs no saying for a well-known kind."""

    succeeded: Sign
    failed: Sign
    owner_label: str  # on each of its pods, with its name as the value
    container: str = ""  # the start of the name of each container that reports
    pipeline: bool = False  # its pods are steps, which come and go


def _by_conditions(succeeded: str, owner_label: str, container: str = "") -> Kind:
    return Kind(Sign(condition=succeeded), Sign(condition="Failed"), owner_label, container)


_TEXT_BELOW = {"command", "args", "env", "labels", "annotations", "nodeSelector", "data", "params", "parameters"}
_TEXT_FIELDS = {"name", "value", "image", "script", "source"}
_JOB_SET, _TRAINING = "jobset.sigs.k8s.io/jobset-name", "training.kubeflow.org/job-name"
KINDS = {
    "Job.batch": _by_conditions("Complete", "batch.kubernetes.io/job-name"),
    "JobSet.jobset.x-k8s.io": _by_conditions("Completed", _JOB_SET),
    "TrainJob.trainer.kubeflow.org": _by_conditions("Complete", _JOB_SET, "node"),
    "PyTorchJob.kubeflow.org": _by_conditions("Succeeded", _TRAINING, "pytorch"),
    "TFJob.kubeflow.org": _by_conditions("Succeeded", _TRAINING, "tensorflow"),
    "XGBoostJob.kubeflow.org": _by_conditions("Succeeded", _TRAINING, "xgboost"),
    "MPIJob.kubeflow.org": _by_conditions("Succeeded", _TRAINING),
    "Workflow.argoproj.io": Kind(
        Sign(field="status.phase", values=["Succeeded"]),
        Sign(field="status.phase", values=["Failed", "Error"]),
        "workflows.argoproj.io/workflow",
        "main",
        pipeline=True,
    ),
    "PipelineRun.tekton.dev": Kind(
        Sign(condition="Succeeded"),
        Sign(condition="Succeeded", status="False"),
        "tekton.dev/pipelineRun",
        "step-",
        pipeline=True,
    ),
}


def takes_text(keys: Sequence[str]) -> bool:
    """Whether Kubernetes or a pipeline wants a string there. Elsewhere, a whole `$(name)` may become a number."""
    return bool(_TEXT_BELOW.intersection(keys)) or keys[-1] in _TEXT_FIELDS


def kind_name(resource: dict[str, Any]) -> str:
    """As kubectl and the chart write it: `Job.batch`."""
    return f"{resource['kind']}.{resource['apiVersion'].rpartition('/')[0]}".rstrip(".")


def pod_templates(value: Any) -> Iterator[dict[str, Any]]:
    """Wherever they are nested in a workload."""
    if isinstance(value, dict) and isinstance(value.get("spec"), dict) and value["spec"].get("containers"):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from pod_templates(child)


def texts(value: Any, path: str) -> Iterator[tuple[str, str]]:
    """Each string in a workload, with its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from texts(item, f"{path}[{index}]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from texts(item, f"{path}.{key}")
