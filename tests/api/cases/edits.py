"""Edits to accept and to refuse."""

from typing import Any, NamedTuple

from tests.api.manifests import FOLDS, SPEC, Bad, Changes, crowded, pod, study

GOOD: dict[str, Changes] = {}
BAD: dict[str, Bad] = {}


class Edit(NamedTuple):
    changes: Changes
    fixed: str | None = None
    """The field below `spec` that refuses it once a trial exists."""
    before: Changes | None = None
    """How the study was, if not plain."""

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


EDITS: dict[str, Edit] = {
    "goal": Edit({"objectives.0.goal": 0.1}),
    "limits": Edit({"budget": {"duration": "1h"}, "parallelism": 5, "suspend": True}),
    "hardware": Edit({"trial.gpus": 1, "trial.resources.limits.cpu": 2, "trial.podTemplate": pod()}),
    "workers": Edit({"trial.timeout": "1m", "trial.reuse": True}),
    "defaults-spelt-out": Edit(
        {"objectives.0.aggregate": "last", "parameters.1.log": False, "fidelity.eta": 3, "search.seed": 0}
    ),
    "direction": Edit({"objectives.0.direction": "maximize"}, "objectives"),
    "aggregate": Edit({"objectives.0.aggregate": "best"}, "objectives"),
    "bound": Edit({"parameters.0.max": 0.5}, "parameters"),
    "scale": Edit({"parameters.0.log": None}, "parameters"),
    "parameter-order": Edit({"parameters": SPEC["parameters"][::-1]}, "parameters"),
    "choice-order": Edit({"parameters.1.values": ["sgd", "adam"]}, "parameters"),
    "choice": Edit({"parameters.1.values": ["lion", "sgd"]}, "parameters"),
    "condition": Edit({"parameters.2.when.optimizer": ["adam"]}, "parameters"),
    "no-condition": Edit({"parameters.2.when": None}, "parameters"),
    "fidelity": Edit({"fidelity.max": 81}, "fidelity"),
    "no-fidelity": Edit({"fidelity": None}, "fidelity"),
    "seed": Edit({"search.seed": 1}, "search"),
    "storage": Edit({"storage.claimName": "studies"}, "storage"),
    "image": Edit({"trial.image": "train:2"}, "trial.image"),
    "command": Edit({"trial.command.0": "fit"}, "trial.command"),
    "args": Edit({"trial.args": ["-v"]}, "trial.args"),
    "function": Edit({"trial.command": None, "trial.function": "train:main"}, "trial.function"),
    "env": Edit({"trial.env": [{"name": "A", "value": "1"}]}, "trial.env"),
    "folder": Edit({"trial.workingDir": "/code"}, "trial.workingDir"),
    "hand-picked": Edit({"handPicked": [{"lr": 0.2}, {"depth": 2}]}, before=KNOWING),
    "confidence-spelt-out": Edit({"parameters.0.prior.confidence": "medium"}, before=KNOWING),
    "budget-when-crowded": Edit({"budget.trials": 20}, before=crowded()),
    "budget-with-instances": Edit({"budget.untilConverged": {}}, before=FOLDS),
    "new-prior": Edit({"parameters.0.prior": {"value": 0.1}}, "parameters"),
    "prior": Edit({"parameters.0.prior.value": 0.2}, "parameters", KNOWING),
    "confidence": Edit({"parameters.0.prior.confidence": "low"}, "parameters", KNOWING),
    "constraint": Edit({"constraints.0.max": 2}, "constraints", KNOWING),
    "forbidden-value": Edit({"forbidden.0.when.optimizer": ["adam"]}, "forbidden", KNOWING),
    "forbidden-bound": Edit({"forbidden.0.above.lr": 0.6}, "forbidden", KNOWING),
    "source": Edit({"warmStart.0.study": "another"}, "warmStart", KNOWING),
    "instances": Edit({"instances.values": [0, 1, 3]}, "instances", FOLDS),
    "instance-order": Edit({"instances.values": [2, 1, 0]}, "instances", FOLDS),
}
