"""What a forecasting study searches, and where it starts."""

from __future__ import annotations

from typing import Any

from halvard_tasks.contract import Facts, Guidance, Means, Params

NETS = ["mlp", "nbeats", "rnn", "tcn", "transformer"]
SHARED = ["lightgbm", *NETS]  # one model for all series; the others are fitted to each
MODELS = ["naive", "theta", "ets", "ar", *SHARED]
LIMITS: list[str] = []
FOLDS = 3
FIDELITY = {"name": "fold", "min": 1, "max": FOLDS}

# The least budget, in seconds, at which a kind is tried unasked. Importing torch alone takes a few.
WORTHWHILE = {"mlp": 45, "nbeats": 45, "rnn": 240, "tcn": 240, "transformer": 240}


def _number(name: str, models: list[str], least: float, most: float, log: bool = True) -> dict[str, Any]:
    kind = "int" if isinstance(least, int) else "float"
    return {"name": name, "type": kind, "min": least, "max": most, "log": log, "when": {"model": models}}


def _choice(name: str, models: list[str], *values: str | bool) -> dict[str, Any]:
    return {"name": name, "type": "categorical", "values": list(values), "when": {"model": models}}


_USUAL: list[tuple[dict[str, Any], Any]] = [
    (_number("theta.drift", ["theta"], 0.0, 1.0, log=False), 0.5),
    (_choice("ets.trend", ["ets"], "auto", "none", "damped"), "auto"),
    (_number("ets.penalty", ["ets"], 0.25, 4.0), 1.0),
    (_number("ets.blend", ["ets"], 0.1, 10.0), 2.0),
    (_number("ar.lags", ["ar"], 1, 24), 6),
    (_number("ar.ridge", ["ar"], 0.01, 100.0), 3.0),
    (_choice("ar.differences", ["ar"], True, False), True),
    (_number("window", SHARED, 0.5, 8.0), 1.25),  # in seasons
    (_choice("adjust", SHARED, True, False), True),
    (_number("lightgbm.trees", ["lightgbm"], 30, 300), 80),
    (_number("lightgbm.leaves", ["lightgbm"], 4, 64), 16),
    (_number("lightgbm.rate", ["lightgbm"], 0.03, 0.3), 0.1),
    (_number("lightgbm.least", ["lightgbm"], 5, 300), 50),
    (_number("net.width", NETS, 16, 256), 64),
    (_number("net.depth", NETS, 1, 4, log=False), 2),
    (_number("net.rate", NETS, 0.0005, 0.02), 0.004),
    (_number("net.steps", NETS, 100, 1000), 250),
]
PARAMETERS = [{"name": "model", "type": "categorical", "values": MODELS}, *(parameter for parameter, _ in _USUAL)]


def usual(model: str) -> Params:
    return {"model": model} | {each["name"]: value for each, value in _USUAL if model in each["when"]["model"]}


def guide(task: dict[str, Any], facts: Facts, means: Means) -> Guidance:
    suitable = [
        model
        for model in MODELS
        if model not in NETS or (facts["torch"] and facts["rows"] >= 500 and (means.seconds or 60) >= WORTHWHILE[model])
    ]
    models = [model for model in MODELS if model in (task.get("models") or suitable)]
    first = [usual(model) for model in models]
    first += [usual(model) | {"window": 3.0, "adjust": False} for model in models if model in SHARED[:2]]
    return Guidance(first, {"model": [*models]}, reserve=min(1.5 + 0.1 * (means.seconds or 0), 40))
