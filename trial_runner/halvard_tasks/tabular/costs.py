"""What a model costs to keep, and to predict 1,000 rows with."""

from __future__ import annotations

import pickle
from collections.abc import Callable

from halvard_tasks.contract import Facts
from halvard_trial.energy import Meter

NAMES = ("inference_ms", "model_mb", "energy_j")
REPEATS = 3


def measure(model: object, predict: Callable[[], object]) -> Facts:
    """The middle of several calls, after one that loads what the model puts off."""
    predict()
    seconds, joules = zip(*(_call(predict) for _ in range(REPEATS)), strict=True)
    size = len(pickle.dumps(model, protocol=5))
    middle = REPEATS // 2
    return {"inference_ms": sorted(seconds)[middle] * 1e3, "model_mb": size / 1e6, "energy_j": sorted(joules)[middle]}


def energy_source() -> str:
    return Meter().source


def _call(predict: Callable[[], object]) -> tuple[float, float]:
    meter = Meter()
    predict()
    return meter.seconds(), meter.joules()
