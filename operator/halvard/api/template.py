"""What a trial runs."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from halvard.api.base import Model, ObjectName
from halvard.api.duration import Duration, duration_rule
from halvard.api.rules import Check, Problem, Rule, Schema
from halvard.api.sources import MetricSource
from halvard.api.workload import KINDS, PrimaryPod, Resource, Sign, kind_name, pod_templates

if TYPE_CHECKING:
    from halvard.api.spec import StudySpec

CONTAINER = "trial"

_DOTTED = "[A-Za-z_][A-Za-z0-9_]*([.][A-Za-z_][A-Za-z0-9_]*)*"
_MODULE = "[A-Za-z0-9_-]+([.][A-Za-z0-9_-]+)*"
_FUNCTION = f"^{_MODULE}:{_DOTTED}$"

Argument = Annotated[str, Schema(maxLength=131_071)]  # The most that Linux passes to a program in one string.
Text = Annotated[str, Schema(minLength=1, maxLength=4096)]
VariableName = Annotated[str, Schema(maxLength=253, pattern="^[ -<>-~]+$", hint="printable ASCII other than =")]


def _open(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "x-kubernetes-preserve-unknown-fields": True}


def _list(items: dict[str, Any], most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "maxItems": most}


# A pod's whole schema would make the CRD too large to apply. These are the parts that rules look at.
_STRING = {"type": "string"}
_CONTAINER = _open(
    name=_STRING | {"maxLength": 63},
    image=_STRING,
    command=_list(_STRING, 1000),
    args=_list(_STRING, 1000),
    env=_list(_open(name=_STRING) | {"required": ["name"]}, 1000),
) | {"required": ["name"]}
PodTemplate = Annotated[
    dict[str, Any],
    Schema(properties={"metadata": _open(namespace=_STRING), "spec": _open(containers=_list(_CONTAINER, 64))}),
]

_QUANTITIES = {
    "type": "object",
    "additionalProperties": {
        "x-kubernetes-preserve-unknown-fields": True,
        "minimum": 0,
        "pattern": r"^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$",
        "hint": "a quantity such as 2, 500m or 4Gi",
    },
}
Resources = Annotated[
    dict[str, Any], Schema(properties={"requests": _QUANTITIES, "limits": _QUANTITIES, "claims": _list(_open(), 64)})
]


class EnvVar(Model):
    """An environment variable, as a container has."""

    name: VariableName
    """The variable's name."""
    value: Argument | None = None
    """Its value, in which `$(name)` stands for a parameter."""
    value_from: dict[str, Any] | None = None
    """A Secret, ConfigMap or field to take it from. `halvard run` takes it from its own environment instead."""

    rules = (
        Rule(
            "valueFrom",
            "cannot be used with value; remove one of them",
            "!has(self.value) || !has(self.valueFrom)",
            lambda variable: variable.value is None or variable.value_from is None,
        ),
    )


_OF_A_POD = ("image", "command", "args", "env", "function", "working_dir", "resources", "pod_template", "gpus", "nodes")


def _gives(trial: "TrialTemplate", *fields: str) -> bool:
    return any(getattr(trial, field) != TrialTemplate.model_fields[field].default for field in fields)


def _untraceable(trial: "TrialTemplate") -> Iterator[Problem]:
    if not trial.resource or kind_name(trial.resource) in KINDS or any(pod_templates(trial.resource)):
        return
    labels = (trial.primary_pod and trial.primary_pod.labels) or {}
    if not any("$(trial.workload)" in value for value in labels.values()):
        remedy = "give the label by which they name it, with the value $(trial.workload)"
        yield Problem("primaryPod.labels", f"is needed to find the pods of a {trial.resource['kind']}; {remedy}")


def _unreadable(trial: "TrialTemplate") -> Iterator[Problem]:
    if trial.resource and trial.metrics and not trial.metrics.is_output and not any(pod_templates(trial.resource)):
        yield Problem("metrics", "needs a pod template in resource, to put a reader in; print the metrics instead")


class TrialTemplate(Model):
    """What each trial runs: a `command`, an image's entry point, a `function` or a `resource`."""

    image: Text | None = None
    """Needed on a cluster only. For a `function` it must have Python 3.10 or later as `python3`."""
    command: Annotated[list[Argument], Schema(minItems=1, maxItems=1000)] | None = None
    """A program whose metrics are read from its output. `$(name)` stands for a parameter or the fidelity."""
    args: Annotated[list[Argument], Schema(maxItems=1000)] | None = None
    """More arguments for `command`, or for the image's entry point if there is none."""
    function: Text | None = None
    """`module:function`, called with a `halvard_trial.Trial`. The working directory is importable."""
    resource: Resource | None = None
    """An object to create for each trial, such as a Job or a PyTorchJob, with `$(name)` in any of its strings."""
    succeeded_when: Sign | None = None
    """How `resource` shows that it has succeeded. Well-known kinds need none."""
    failed_when: Sign | None = None
    """How it shows that it has failed, which is looked for first."""
    primary_pod: PrimaryPod | None = None
    metrics: MetricSource | None = None
    working_dir: Text | None = None
    """Where it runs. The default is the image's working directory, or locally the manifest's folder."""
    env: Annotated[list[EnvVar], Schema(maxItems=256)] | None = None
    """Environment variables."""
    gpus: Annotated[int, Schema(minimum=0, maximum=1000)] = 0
    """How many `nvidia.com/gpu` each worker requests."""
    per_worker: Annotated[int, Schema(minimum=1, maximum=32)] = 1
    """How many trials run at once in one worker, sharing its `gpus` and `resources`. `parallelism` counts trials."""
    nodes: Annotated[int, Schema(minimum=1, maximum=256)] = 1
    """How many pods run each trial together, with the environment that `torchrun` expects. Rank 0 reports."""
    queue: ObjectName | None = None
    """The Kueue LocalQueue that admits the pods or the workload."""
    resources: Resources | None = None
    """Requests and limits, as a container has."""
    timeout: Duration | None = None
    """A run that lasts longer fails, such as `30m`."""
    reuse: bool | None = None
    """Whether one worker runs trial after trial. Functions do by default; commands start clean."""
    pod_template: PodTemplate | None = None
    """Anything else that a pod's `metadata` and `spec` can say. The container named `trial` trains."""

    # `function` and `namespace` are reserved words in CEL, which the API server escapes with underscores.
    rules = (
        Rule(
            "function",
            "cannot go with command, args, nodes or metrics; remove them, or run the function's script as a command",
            "!has(self.__function__) || !(has(self.command) || has(self.args) || has(self.metrics) || self.nodes > 1)",
            lambda trial: not trial.function or not _gives(trial, "command", "args", "metrics", "nodes"),
        ),
        Rule(
            "resource",
            "describes the whole trial; move the image, command, args, env, gpus and the like into it",
            "!has(self.resource) || !(has(self.image) || has(self.command) || has(self.args) || has(self.env) || "
            "has(self.__function__) || has(self.workingDir) || has(self.resources) || has(self.podTemplate) || "
            "self.gpus > 0 || self.nodes > 1)",
            lambda trial: not trial.resource or not _gives(trial, *_OF_A_POD),
        ),
        Rule(
            "resource",
            "is needed for succeededWhen, failedWhen and primaryPod; remove them",
            "has(self.resource) || !(has(self.succeededWhen) || has(self.failedWhen) || has(self.primaryPod))",
            lambda trial: trial.resource or not _gives(trial, "succeeded_when", "failed_when", "primary_pod"),
        ),
        Rule(
            "resource.metadata.namespace",
            "cannot be set, as trials run in the study's namespace; remove it",
            "!self.?resource.?metadata.?__namespace__.hasValue()",
            lambda trial: "namespace" not in (trial.resource or {}).get("metadata", {}),
        ),
        Rule(
            "succeededWhen",
            f"and failedWhen are needed unless the kind is one of {', '.join(name.split('.')[0] for name in KINDS)}",
            "!has(self.resource) || (has(self.succeededWhen) && has(self.failedWhen)) || "
            f"self.resource.kind + '.' + self.resource.apiVersion.split('/')[0] in {list(KINDS)}",
            lambda trial: (
                not trial.resource or (trial.succeeded_when and trial.failed_when) or kind_name(trial.resource) in KINDS
            ),
        ),
        Check(
            "primaryPod.labels",
            "is needed for a kind that is not well known and holds no pod template; "
            "give the label by which its pods name it, with the value $(trial.workload)",
            _untraceable,
        ),
        Check(
            "metrics",
            "can be read only from the output of a resource that holds no pod template; print them, or remove this",
            _unreadable,
        ),
        Rule(
            "function",
            "must be module:function; for main in train.py, write train:main",
            f"!has(self.__function__) || "
            f"(self.__function__.matches('{_FUNCTION}') && !self.__function__.contains('.py:'))",
            lambda trial: (
                trial.function is None or (re.fullmatch(_FUNCTION, trial.function) and ".py:" not in trial.function)
            ),
        ),
        duration_rule("timeout"),
        Rule(
            "podTemplate.metadata.namespace",
            "cannot be set, as trials run in the study's namespace; remove it",
            "!self.?podTemplate.?metadata.?__namespace__.hasValue()",
            lambda trial: "namespace" not in (trial.pod_template or {}).get("metadata", {}),
        ),
        Rule(
            "podTemplate.spec.containers",
            "the container named trial cannot set command or args; move them to spec.trial",
            "!self.?podTemplate.?spec.?containers.hasValue() || "
            f"self.podTemplate.spec.containers.all(c, c.name != '{CONTAINER}' || !(has(c.command) || has(c.args)))",
            lambda trial: not {"command", "args"} & trial.container.keys(),
        ),
    )

    @property
    def container(self) -> dict[str, Any]:
        """What `podTemplate` says about the container that trains."""
        containers = (self.pod_template or {}).get("spec", {}).get("containers", [])
        return next((container for container in containers if container["name"] == CONTAINER), {})

    @property
    def has_image(self) -> bool:
        return bool(self.image) or "image" in self.container

    @property
    def argv(self) -> list[str]:
        return [*(self.command or []), *(self.args or [])]

    @property
    def is_workload(self) -> bool:
        """It cannot run under a worker, whatever its image holds."""
        return self.nodes > 1 or not (self.command or self.function)

    @property
    def reuses_workers(self) -> bool:
        return self.function is not None if self.reuse is None else self.reuse


def _shared_port(spec: "StudySpec") -> Iterator[Problem]:
    if spec.trial and spec.trial.per_worker > 1 and spec.trial.metrics and spec.trial.metrics.endpoint:
        yield Problem("trial.perWorker", "would have trials read each other's metrics.endpoint; remove one of them")


# These are the spec's, since a task supplies the function and the image.
RULES = (
    Rule(
        "trial.command",
        "is needed, or else args, function or resource; give a program to run, or a module:function to call",
        "!has(self.trial) || has(self.task) || has(self.trial.command) || has(self.trial.args) || "
        "has(self.trial.__function__) || has(self.trial.resource) || has(self.trial.env)",
        lambda spec: not spec.trial or _gives(spec.trial, "command", "args", "function", "resource", "env"),
    ),
    Rule(
        "trial.reuse",
        "and perWorker need a worker, and so a command or function on one node; remove them",
        "!has(self.trial) || (self.trial.perWorker == 1 && !self.trial.?reuse.orValue(false)) || "
        "(self.trial.nodes == 1 && (has(self.trial.command) || has(self.trial.__function__) || has(self.task)))",
        lambda spec: not (spec.trial and spec.trial.is_workload and (spec.trial.per_worker > 1 or spec.trial.reuse)),
    ),
    Check("trial.perWorker", "must be 1 with metrics.endpoint, as only one trial can have the port", _shared_port),
    Rule(
        "trial.image",
        "is required on a cluster; name an image that has your code",
        "!has(self.trial) || has(self.task) || has(self.trial.image) || has(self.trial.resource) || "
        "(self.trial.?podTemplate.?spec.?containers.hasValue() && "
        f"self.trial.podTemplate.spec.containers.exists(c, c.name == '{CONTAINER}' && has(c.image)))",
        lambda spec: spec.task or not spec.trial or spec.trial.resource or spec.trial.has_image,
        cluster_only=True,
    ),
)
