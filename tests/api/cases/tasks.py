"""Studies with a built-in trainer, to accept and to refuse."""

from tests.api.manifests import SPEC, Bad, Changes

TABLE = {"data": "churn.csv", "target": "left"}
SERIES = {"data": "sales.csv", "target": "units", "time": "month", "horizon": 6}
TASK = dict.fromkeys(("objectives", "parameters", "fidelity", "trial")) | {
    "task": {"tabular": TABLE},
    "storage.claimName": "data",
}

GOOD: dict[str, Changes] = {
    "tabular": TASK,
    "tabular-on-hardware": TASK | {"trial": {"perWorker": 2, "resources": {"limits": {"memory": "4Gi"}}}},
    "tabular-within-limits": TASK | {"constraints": [{"metric": "model_mb", "max": 5}]},
    "forecasting": TASK | {"task": {"forecasting": SERIES, "output": "models/sales.halvard"}},
}
BAD: dict[str, Bad] = {
    "two-tasks": Bad(TASK | {"task.forecasting": SERIES}, "task", "exactly one"),
    "task-without-storage": Bad(TASK | {"storage": None}, "storage", "holds the data"),
    "task-split-twice": Bad(
        TASK | {"task.tabular": TABLE | {"time": "t", "group": "g"}}, "task.tabular.time", "one way"
    ),
    "task-and-parameters": Bad(TASK | {"parameters": SPEC["parameters"]}, "parameters", "remove it", False),
    "task-and-function": Bad(TASK | {"trial": {"function": "a:b"}}, "trial.function", "remove it", False),
    "task-model": Bad(TASK | {"task.tabular.models": ["linar"]}, "task.tabular.models[0]", "linear?", False),
    "task-limit": Bad(TASK | {"constraints": [{"metric": "size", "max": 5}]}, "constraints[0]", "model_mb", False),
    "task-fairness": Bad(
        TASK | {"constraints": [{"metric": "fairness_gap", "max": 0.1}]}, "constraints[0]", "sensitive", False
    ),
}
