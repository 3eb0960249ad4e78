"""One setting, ready to forecast any history."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

from halvard_tasks.forecasting import simple, smoothing
from halvard_tasks.forecasting.history import Array, History
from halvard_tasks.forecasting.windows import Windows

LOCAL = {"naive": simple.naive, "ar": simple.ar, "ets": smoothing.ets, "theta": smoothing.theta}
SHORTEST = 4  # values; from fewer, only the naive forecast is made
MOST_CELLS = 20_000  # forecast at once, as a model may need hundreds of numbers for each


def learner(model: str) -> Any:
    """Imports what that kind of shared model needs."""
    module, name = ("boosting", "Boosted") if model == "lightgbm" else ("networks", "Network")
    return getattr(importlib.import_module(f"{__package__}.{module}"), name)


class Member:
    """A shared model learns here, and a local one from each series as it is asked about it."""

    def __init__(self, params: dict[str, Any], history: History, horizon: int, seed: int) -> None:
        self.params, self._horizon = params, horizon
        if params["model"] not in LOCAL:
            self._shared = learner(params["model"])(Windows(history, horizon, params), params, seed)

    def forecast(self, history: History) -> Array:
        if history.count > 1 and history.count * self._horizon > MOST_CELLS:
            halves = np.array_split(history.values, 2)
            return np.concatenate([self.forecast(History(half, history.season)) for half in halves])
        if local := LOCAL.get(self.params["model"]):
            ahead = local(history, self._horizon, self.params)
        else:
            windows = Windows(history, self._horizon, self.params)
            ahead = windows.forecast(self._shared(*windows.latest()))
        trusted = (history.seen.sum(1) >= SHORTEST) & (history.least < history.most) & np.isfinite(ahead).all(1)
        ahead = np.where(trusted[:, None], ahead, simple.naive(history, self._horizon, {}))
        return np.asarray(np.maximum(ahead, np.where(history.least < 0, -np.inf, 0)[:, None]))
