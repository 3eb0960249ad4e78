"""What a trial runs."""

import re
from typing import Annotated, Any

from halvard.api.base import Model
from halvard.api.duration import Duration, duration_rule
from halvard.api.rules import Rule, Schema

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


class TrialTemplate(Model):
    """What each trial runs: a `command` or a `function`."""

    image: Text | None = None
    """An image with Python 3.10 or later as `python3`. Needed on a cluster only."""
    command: Annotated[list[Argument], Schema(minItems=1, maxItems=1000)] | None = None
    """A program whose metrics are read from its output. `$(name)` stands for a parameter or the fidelity."""
    args: Annotated[list[Argument], Schema(maxItems=1000)] | None = None
    """More arguments for `command`."""
    function: Text | None = None
    """`module:function`, called with a `halvard_trial.Trial`. The working directory is importable."""
    working_dir: Text | None = None
    """Where it runs. The default is the image's working directory, or locally the manifest's folder."""
    env: Annotated[list[EnvVar], Schema(maxItems=256)] | None = None
    """Environment variables."""
    gpus: Annotated[int, Schema(minimum=0, maximum=1000)] = 0
    """How many `nvidia.com/gpu` each worker requests."""
    per_worker: Annotated[int, Schema(minimum=1, maximum=32)] = 1
    """How many trials run at once in one worker, sharing its `gpus` and `resources`. `parallelism` counts trials."""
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
            "command",
            "exactly one of command and function is required; give a program to run, or a module:function to call",
            "has(self.command) != has(self.__function__)",
            lambda trial: (trial.command is None) != (trial.function is None),
        ),
        Rule(
            "args",
            "needs command; name the program there, even if it is the image's entry point",
            "!has(self.args) || has(self.command)",
            lambda trial: trial.args is None or trial.command is not None,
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
        Rule(
            "image",
            "is required on a cluster; name an image that has Python and your code",
            "has(self.image) || (self.?podTemplate.?spec.?containers.hasValue() && "
            f"self.podTemplate.spec.containers.exists(c, c.name == '{CONTAINER}' && has(c.image)))",
            lambda trial: trial.image is not None or "image" in trial.container,
            cluster_only=True,
        ),
    )

    @property
    def container(self) -> dict[str, Any]:
        """What `podTemplate` says about the container that trains."""
        containers = (self.pod_template or {}).get("spec", {}).get("containers", [])
        return next((container for container in containers if container["name"] == CONTAINER), {})

    @property
    def argv(self) -> list[str]:
        return [*(self.command or []), *(self.args or [])]

    @property
    def reuses_workers(self) -> bool:
        return self.function is not None if self.reuse is None else self.reuse
