"""Edits to accept and to refuse."""

from typing import Any, NamedTuple

from tests.api.cases.workloads import JOB, OTHER, TRACED, resource
from tests.api.manifests import FOLDS, PBT, SPEC, Bad, Changes, crowded, pod, study

GOOD: dict[str, Changes] = {"publish": {"publish.configMap": "best"}}
BAD: dict[str, Bad] = {"publish-to-a-bad-name": Bad({"publish.configMap": "Best"}, "publish.configMap", "lower-case")}


class Edit(NamedTuple):
    changes: Changes
    fixed: str | None = None
    """The field below `spec` that refuses it once a trial exists."""
    before: Changes | None = None
    """How the study was, if not plain."""
    effect: str = "live"
    """If it is accepted: live, refit (the trials that still fit are kept) or revision."""

    def original(self, name: str = "example") -> dict[str, Any]:
        return study(self.before or {}, name)

    def edited(self, name: str = "example") -> dict[str, Any]:
        return study((self.before or {}) | self.changes, name)


KNOWING = {
    "parameters.0.prior": {"value": 0.1},
    "constraints": [{"metric": "size", "max": 1}],
    "forbidden": [{"when": {"optimizer": ["sgd"]}, "above": {"lr": 0.5}}],
    "handPicked": [{"lr": 0.1}],
    "warmStart": [{"study": "earlier"}],
}
WIDTH = {"name": "width", "type": "int", "min": 1, "max": 2}
MEMORY = {"limits": {"memory": "8Gi"}}
PLACEMENT = {
    "tolerations": [{"operator": "Exists"}],
    "nodeSelector": {"pool": "a"},
    "volumes": [{"name": "shm", "emptyDir": {"medium": "Memory"}}],
}
IN_POD = {"trial.image": None, "trial.podTemplate": pod(image="a")}
JOB_POD = "trial.resource.spec.template.spec"

EDITS: dict[str, Edit] = {
    "goal": Edit({"objectives.0.goal": 0.1}),
    "limits": Edit({"budget": {"duration": "1h"}, "parallelism": 5, "suspend": True}),
    "hardware": Edit({"trial.gpus": 1, "trial.resources.limits.cpu": 2, "trial.queue": "a"}),
    "placement": Edit({"trial.podTemplate": {"metadata": {"labels": {"a": "b"}}, "spec": PLACEMENT}}),
    "workers": Edit({"trial.timeout": "1m", "trial.reuse": True}),
    "defaults-spelt-out": Edit(
        {"objectives.0.aggregate": "last", "parameters.1.log": False, "fidelity.eta": 3, "search.seed": 0}
    ),
    "direction": Edit({"objectives.0.direction": "maximize"}, "objectives"),
    "aggregate": Edit({"objectives.0.aggregate": "best"}, "objectives"),
    "bound": Edit({"parameters.0.max": 0.5}, effect="refit"),
    "scale": Edit({"parameters.0.log": None}, effect="refit"),
    "parameter-order": Edit({"parameters": SPEC["parameters"][::-1]}, effect="refit"),
    "choice-order": Edit({"parameters.1.values": ["sgd", "adam"]}, effect="refit"),
    "choice": Edit({"parameters.1.values": ["lion", "sgd"]}, effect="refit"),
    "condition": Edit({"parameters.2.when.optimizer": ["adam"]}, effect="refit"),
    "no-condition": Edit({"parameters.2.when": None}, effect="refit"),
    "fidelity": Edit({"fidelity.max": 81}, effect="revision"),
    "no-fidelity": Edit({"fidelity": None}, effect="revision"),
    "seed": Edit({"search.seed": 1}, "search"),
    "storage": Edit({"storage.claimName": "studies"}, "storage"),
    "image": Edit({"trial.image": "train:2"}, effect="revision"),
    "command": Edit({"trial.command.0": "fit"}, effect="revision"),
    "args": Edit({"trial.args": ["-v"]}, effect="revision"),
    "function": Edit({"trial.command": None, "trial.function": "train:main"}, effect="revision"),
    "env": Edit({"trial.env": [{"name": "A", "value": "1"}]}, effect="revision"),
    "folder": Edit({"trial.workingDir": "/code"}, effect="revision"),
    "hand-picked": Edit({"handPicked": [{"lr": 0.2}, {"depth": 2}]}, before=KNOWING),
    "confidence-spelt-out": Edit({"parameters.0.prior.confidence": "medium"}, before=KNOWING),
    "budget-when-crowded": Edit({"budget.trials": 20}, before=crowded()),
    "budget-with-instances": Edit({"budget.untilConverged": {}}, before=FOLDS),
    "new-prior": Edit({"parameters.0.prior": {"value": 0.1}}, effect="refit"),
    "prior": Edit({"parameters.0.prior.value": 0.2}, before=KNOWING, effect="refit"),
    "confidence": Edit({"parameters.0.prior.confidence": "low"}, before=KNOWING, effect="refit"),
    "constraint": Edit({"constraints.0.max": 2}, before=KNOWING, effect="refit"),
    "forbidden-value": Edit({"forbidden.0.when.optimizer": ["adam"]}, before=KNOWING, effect="refit"),
    "forbidden-bound": Edit({"forbidden.0.above.lr": 0.6}, before=KNOWING, effect="refit"),
    "source": Edit({"warmStart.0.study": "another"}, "warmStart", KNOWING),
    "instances": Edit({"instances.values": [0, 1, 3]}, before=FOLDS, effect="revision"),
    "instance-order": Edit({"instances.values": [2, 1, 0]}, before=FOLDS, effect="revision"),
    "publish": Edit({"publish.configMap": "best"}),
    "new-parameter": Edit({"parameters": [*SPEC["parameters"], WIDTH]}, effect="revision"),
    "one-parameter-fewer": Edit({"parameters": SPEC["parameters"][:-1]}, effect="revision"),
    "new-conditional": Edit({"parameters": [*SPEC["parameters"], WIDTH | {"when": {"depth": [2]}}]}, effect="refit"),
    "nodes": Edit({"trial.nodes": 2}, effect="revision"),
    "metrics": Edit({"trial.metrics.file": "log"}, effect="revision"),
    "image-in-pod": Edit({"trial.podTemplate": pod(image="b")}, before=IN_POD, effect="revision"),
    "memory-in-pod": Edit({"trial.podTemplate": pod(image="a", resources=MEMORY)}, before=IN_POD),
    "code-in-pod": Edit({"trial.podTemplate.spec.volumes": [{"configMap": {"name": "code"}}]}, effect="revision"),
    "image-in-job": Edit({f"{JOB_POD}.containers.0.image": "b"}, before=resource(JOB), effect="revision"),
    "housing-of-job": Edit(
        {
            f"{JOB_POD}.containers.0.resources": MEMORY,
            **{f"{JOB_POD}.{field}": value for field, value in PLACEMENT.items()},
            "trial.resource.metadata.labels": {"team": "a"},
            "trial.resource.spec.activeDeadlineSeconds": 60,
        },
        before=resource(JOB),
    ),
    "field-of-another-kind": Edit({"trial.resource.spec.n": 0}, before=resource(OTHER, **TRACED), effect="revision"),
    "bound-under-pbt": Edit({"parameters.0.max": 0.5}, "parameters", PBT),
    "choice-order-under-pbt": Edit({"parameters.1.values": ["sgd", "adam"]}, "parameters", PBT),
    "forbidden-under-pbt": Edit({"forbidden": KNOWING["forbidden"]}, "forbidden", PBT),
    "defaults-under-pbt": Edit({"parameters.1.log": False}, before=PBT),
    "image-under-pbt": Edit({"trial.image": "train:2"}, before=PBT, effect="revision"),
}
