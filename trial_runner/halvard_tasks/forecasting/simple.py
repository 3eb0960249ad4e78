"""The seasonal naive forecast, and autoregression."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from halvard_tasks.forecasting.history import Array, History, mean


def naive(history: History, horizon: int, params: dict[str, Any]) -> Array:
    """The last season again or, if there has not been a whole one, the last value."""
    cycle = np.where(history.lengths >= history.season, history.season, 1)[:, None]
    return np.take_along_axis(history.filled, history.width - cycle + np.arange(horizon) % cycle, 1)


def ar(history: History, horizon: int, params: dict[str, Any]) -> Array:
    """A ridge regression for each series, of its seasonally adjusted values, or their changes, on the ones before."""
    lags, values, known = params["ar.lags"], history.adjusted, history.seen
    if params["ar.differences"]:
        values = np.diff(values, prepend=values[:, :1])
        known = np.arange(history.width) > history.starts[:, None]
    centre = mean(values, known)[:, None]
    begun = np.arange(history.width) >= known.argmax(1)[:, None]
    path = np.pad((values - centre) * begun / history.scale[:, None], [(0, 0), (lags, horizon)])
    windows = sliding_window_view(path[:, :-horizon], lags + 1, 1)
    moments = windows.transpose(0, 2, 1) @ windows
    # Older lags are shrunk harder.
    ridge = (params["ar.ridge"] * moments[:, -1, -1] / history.lengths + 1e-9)[:, None, None] * np.diag(
        range(lags, 0, -1)
    )
    weights = np.linalg.solve(moments[:, :-1, :-1] + ridge, moments[:, :-1, -1:])[..., 0]
    bound = abs(path).max(1)  # a fit need not be stationary
    for time in range(lags + history.width, path.shape[1]):
        path[:, time] = np.clip((path[:, time - lags : time] * weights).sum(1), -bound, bound)
    ahead = path[:, -horizon:] * history.scale[:, None] + centre
    if params["ar.differences"]:
        ahead = history.adjusted[:, -1:] + ahead.cumsum(1)
    return history.pattern.restore(ahead, history.width)
