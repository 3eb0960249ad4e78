"""What is searched for a table: one conditional space over preprocessing and models."""

from __future__ import annotations

from typing import Any

from halvard_tasks.contract import Facts, Guidance, Means, Params
from halvard_tasks.nets import space as nets
from halvard_tasks.tabular import policy
from halvard_trial.protocol import Value

MODELS = ("lightgbm", "linear", "extra_trees", "random_forest", "svm", "knn", "mlp", "net")
LIMITS = ("inference_ms", "model_mb", "energy_j", "fairness_gap")
FIDELITY = {"name": "stage", "min": 1, "max": policy.STAGES, "promotion": "continue"}
FORESTS = ["extra_trees", "random_forest"]
FIRST_NET = {
    "model": "net",
    "target": "log",
    "encoding": "plain",
    "features": "none",
    "scaling": "quantile",
} | nets.FIRST


def _choice(name: str, values: list[Value], models: list[str] | None = None) -> dict[str, Any]:
    return {"name": name, "type": "categorical", "values": values} | ({"when": {"model": models}} if models else {})


def _number(name: str, low: float, high: float, models: list[str], log: bool = True) -> dict[str, Any]:
    kind = "int" if isinstance(low, int) else "float"
    return {"name": name, "type": kind, "min": low, "max": high, "log": log, "when": {"model": models}}


PARAMETERS = [
    _choice("model", [*MODELS]),
    _choice("target", ["raw", "log"]),
    _choice("encoding", ["plain", "target"]),
    _choice("features", ["none", "nonlinear", "transforms", "selection"]),
    {"name": "proxies", "type": "ordinal", "values": [0.05, 0.1, 0.2, 0.4, 1]},
    _choice("scaling", ["standard", "quantile"], [m for m in MODELS if m not in ("lightgbm", *FORESTS)]),
    _number("focus", 0.0, 1.0, ["svm", "knn", "mlp"], log=False),
    _choice("lightgbm.trees", ["plain", "extra", "linear"], ["lightgbm"]),
    _number("lightgbm.rate", 0.01, 0.3, ["lightgbm"]),
    _number("lightgbm.leaves", 2, 256, ["lightgbm"]),
    _number("lightgbm.min_rows", 2, 200, ["lightgbm"]),
    _number("lightgbm.columns", 0.1, 1.0, ["lightgbm"], log=False),
    _number("lightgbm.l2", 0.01, 100.0, ["lightgbm"]),
    _number("forest.columns", 0.1, 1.0, FORESTS, log=False),
    _number("forest.min_rows", 1, 32, FORESTS),
    _number("linear.penalty", 0.01, 1000.0, ["linear"]),
    _number("linear.knots", 1, 12, ["linear"]),
    _number("svm.c", 0.1, 100.0, ["svm"]),
    _number("svm.gamma", 0.02, 5.0, ["svm"]),
    _number("knn.neighbours", 2, 100, ["knn"]),
    _number("mlp.width", 16, 256, ["mlp"]),
    _number("mlp.penalty", 0.001, 10.0, ["mlp"]),
    *nets.PARAMETERS,
]


def guide(task: dict[str, Any], facts: Facts, means: Means) -> Guidance:
    plan = policy.plan(task, facts, means)
    only: dict[str, list[Value]] = {"model": [*plan.models], "features": [*plan.features]}
    if not facts["log_target"]:
        only["target"] = ["raw"]
    if not facts["category_columns"]:
        only["encoding"] = ["plain"]
    if "fairness_gap" not in means.limits:
        only["proxies"] = [1.0]
    settings = [*plan.first, FIRST_NET]
    first = [_within(only, {"proxies": 1.0} | setting) for setting in settings if setting["model"] in plan.models]
    if first and "fairness_gap" in means.limits:
        first[1:1] = [first[0] | {"proxies": most} for most in (0.2, 0.05)]
    return Guidance(first, only, reserve=plan.reserve)


def _within(only: dict[str, list[Value]], setting: Params) -> Params:
    return {name: value if value in only.get(name, [value]) else only[name][0] for name, value in setting.items()}
