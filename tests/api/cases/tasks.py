"""Studies with a built-in trainer, to accept and to refuse."""

from tests.api.manifests import SPEC, Bad, Changes

TABLE = {"data": "churn.csv", "target": "left"}
SERIES = {"data": "sales.csv", "target": "units", "time": "month", "horizon": 6}
TASK = dict.fromkeys(("objectives", "parameters", "fidelity", "trial")) | {
    "task": {"tabular": TABLE},
    "storage.claimName": "data",
}
ACCURACY, LATENCY = {"metric": "accuracy", "direction": "maximize"}, {"metric": "latency_ms", "direction": "minimize"}
EDGE = {"batch": 8, "nodeSelector": {"kubernetes.io/arch": "arm64"}, "tolerations": [{"operator": "Exists"}]}


def network(**settings: object) -> Changes:
    return TASK | {"task": {"architecture": {"data": "photos", **settings}}}


GOOD: dict[str, Changes] = {
    "tabular": TASK,
    "tabular-on-hardware": TASK | {"trial": {"perWorker": 2, "resources": {"limits": {"memory": "4Gi"}}}},
    "tabular-within-limits": TASK | {"constraints": [{"metric": "model_mb", "max": 5}]},
    "forecasting": TASK | {"task": {"forecasting": SERIES, "output": "models/sales.halvard"}},
    "image": TASK | {"task": {"image": {"data": "photos", "flip": True}}, "objectives": [ACCURACY, LATENCY]},
    "architecture": network(method="evolution", screen="naswot", sparsity=0.9, hardware=EDGE, space="my.nets:build")
    | {"constraints": [{"metric": "adversarial_accuracy", "min": 0.5}], "search.sampler": "evolution"},
    "shared-weights": network(method="darts", searchEpochs=5, hardware={"targetMs": 2.5})
    | {"handPicked": [{"rate": 2}]},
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
    "task-pick": Bad(
        TASK | {"task.tabular.models": ["linear"], "handPicked": [{"model": "knn"}]},
        "handPicked[0].model",
        "add it there",
        False,
    ),
    "task-limit": Bad(TASK | {"constraints": [{"metric": "size", "max": 5}]}, "constraints[0]", "model_mb", False),
    "task-fairness": Bad(
        TASK | {"constraints": [{"metric": "fairness_gap", "max": 0.1}]}, "constraints[0]", "sensitive", False
    ),
    "image-method": Bad(
        TASK | {"task": {"image": {"data": "a", "method": "enas"}}}, "task.image.method", "not a field"
    ),
    "network-space": Bad(network(space="resnet"), "task.architecture.space", "module:function"),
    "network-epochs": Bad(network(epochs="ten"), "task.architecture.epochs", "whole number"),
    "network-search-epochs": Bad(network(searchEpochs=3), "task.architecture.searchEpochs", "only for method"),
    "network-target": Bad(network(hardware={"targetMs": 3}), "task.architecture.hardware.targetMs", "constraint"),
    "network-screen": Bad(network(method="enas", screen="synflow"), "task.architecture.screen", "remove it"),
    "network-sparsity": Bad(network(sparsity=90), "task.architecture.sparsity", "0.9"),
    "network-metric": Bad(
        network() | {"objectives": [LATENCY | {"metric": "latency"}]}, "objectives[0].metric", "latency_ms?", "task"
    ),
    "network-aggregate": Bad(network() | {"objectives": [ACCURACY | {"aggregate": "best"}]}, "objectives", "last"),
    "network-sampler": Bad(network(method="random") | {"search.sampler": "tpe"}, "search.sampler", "remove one"),
    "network-acquisition": Bad(network(method="random") | {"search.acquisition": "pi"}, "search", "no say"),
    "network-scheduler": Bad(network(method="darts") | {"search.scheduler": "asha"}, "search.scheduler", "cut short"),
    "network-picked": Bad(network() | {"handPicked": [{"layer0": "conv3"}]}, "handPicked", "built its space"),
    "network-forbidden": Bad(network() | {"forbidden": [{"when": {"a": ["b"]}}]}, "forbidden", "built its space"),
    "network-warm-start": Bad(network() | {"warmStart": [{"study": "old"}]}, "warmStart", "built its space"),
}
