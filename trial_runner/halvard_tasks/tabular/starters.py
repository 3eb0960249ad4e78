"""Settings to try before the sampler chooses any: quick ones first, and as unlike each other as may be."""

from __future__ import annotations

from halvard_tasks.contract import Facts, Params
from halvard_trial.protocol import Value

MANY_ROWS = 15_000
SHARED = ("target", "encoding", "features", "scaling", "focus")
USUAL: dict[str, Params] = {
    "lightgbm": {"trees": "plain", "rate": 0.05, "leaves": 16, "min_rows": 20, "columns": 0.6, "l2": 1.0},
    "extra_trees": {"columns": 0.6, "min_rows": 2},
    "random_forest": {"columns": 0.33, "min_rows": 3},
    "linear": {"scaling": "standard", "penalty": 3.0, "knots": 1},
    "svm": {"scaling": "standard", "focus": 0.5, "c": 2.0, "gamma": 0.3},
    "knn": {"scaling": "standard", "focus": 1.0, "neighbours": 15},
    "mlp": {"scaling": "standard", "focus": 0.3, "width": 64, "penalty": 0.1},
}


def setting(model: str, **changes: Value) -> Params:
    """A whole setting from how it differs from the usual one, as in `setting("lightgbm", leaves=4)`."""
    prefix = "forest" if model in ("extra_trees", "random_forest") else model
    values = {"target": "log", "encoding": "plain", "features": "none"} | USUAL[model] | changes
    return {"model": model} | {name if name in SHARED else f"{prefix}.{name}": value for name, value in values.items()}


DEEPER = [
    setting("lightgbm", rate=0.1, leaves=31, min_rows=5, columns=0.7),
    setting("lightgbm", rate=0.07, leaves=20, min_rows=10, columns=0.4, encoding="target", target="raw"),
    setting("mlp", width=96, penalty=0.05, focus=0.5),
    setting("extra_trees", columns=0.7, min_rows=1, encoding="target"),
]


def starters(facts: Facts) -> list[Params]:
    if facts["rows"] > MANY_ROWS:
        return [
            setting("lightgbm", rate=0.1, leaves=48, columns=0.8),
            setting("linear", knots=6, penalty=1.0, target="raw"),
            setting("mlp", width=96, penalty=0.01, scaling="quantile"),
            setting("lightgbm", rate=0.1, leaves=8, target="raw", encoding="target"),
            setting("lightgbm", trees="extra", rate=0.1, leaves=96, min_rows=10, columns=0.9, target="raw"),
            setting("lightgbm", rate=0.08, leaves=128, min_rows=8, columns=0.6, encoding="target"),
            setting("mlp", width=64, penalty=0.03, focus=0.5, target="raw"),
            setting("lightgbm", trees="linear", rate=0.1, leaves=12, min_rows=50, l2=10.0),
            setting("extra_trees", min_rows=4, encoding="target"),
        ]
    return [
        setting("lightgbm", rate=0.08, leaves=8),
        setting("linear", knots=5),
        setting("svm"),
        setting("lightgbm", trees="extra", rate=0.08, leaves=16, min_rows=5, target="raw"),
        setting("mlp", scaling="quantile"),
        setting("extra_trees", encoding="target"),
        setting("linear", penalty=10.0, target="raw"),
        setting("lightgbm", rate=0.1, leaves=3, min_rows=10, columns=0.3, encoding="target"),
        setting("lightgbm", leaves=48, min_rows=8, columns=0.4, encoding="target", target="raw"),
        setting("svm", scaling="quantile", focus=1.0, c=15.0, gamma=0.15, target="raw"),
        setting("lightgbm", trees="linear", leaves=4, l2=10.0),
        setting("mlp", width=128, focus=0.6, target="raw"),
        setting("random_forest", target="raw"),
        setting("knn"),
    ]
