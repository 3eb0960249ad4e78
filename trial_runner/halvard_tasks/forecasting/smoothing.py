"""Exponential smoothing and Theta.

No optimiser is run: one pass over time filters many series under a whole grid of settings, and each series averages
the grid's forecasts by their Akaike weights.
"""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from halvard_tasks.forecasting.history import Array, History, Pattern, mean, slope

ALPHAS = (0.02, 0.07, 0.15, 0.25, 0.4, 0.55, 0.75, 1.0)
GAMMAS = (0.0, 0.15, 0.4)  # as shares of 1 - alpha
FLAT, DRIFT = (0.0, 0.0), (0.0, 1.0)  # a trend is its beta, as a share of alpha, and its damping
DAMPED = [(0.0, 0.98), (0.05, 0.98), (0.15, 0.98), (0.1, 0.9), (0.3, 0.9), (0.6, 0.8)]
TRENDS = {"none": [FLAT], "damped": DAMPED, "auto": [FLAT, DRIFT, *DAMPED]}
BATCH = 64  # series, whose states then stay in the processor's cache


def ets(history: History, horizon: int, params: dict[str, Any]) -> Array:
    settings = horizon, TRENDS[params["ets.trend"]], params["ets.penalty"]
    fits = [_fit(history, history.filled, Pattern.flat(history.count), *settings)]
    for multiplies, (pattern, error) in enumerate(history.patterns):
        if np.isfinite(error).any():
            forecast, score = _fit(history, history.filled, pattern, *settings, bool(multiplies))
            fits.append((forecast, np.where(np.isfinite(error)[:, None], score, np.inf)))
    forecasts, scores = (np.concatenate(parts, 1) for parts in zip(*fits, strict=True))
    return _blend(forecasts, scores, params["ets.blend"])


def theta(history: History, horizon: int, params: dict[str, Any]) -> Array:
    """Simple smoothing with a share of the overall slope as its drift, which a half makes the classic method."""
    fit = _fit(history, history.adjusted, Pattern.flat(history.count), horizon, [DRIFT], drift=params["theta.drift"])
    return history.pattern.restore(_blend(*fit), history.width)


def _blend(forecasts: Array, scores: Array, warmth: float = 1) -> Array:
    weights = np.exp((scores.min(1, keepdims=True) - scores) / (2 * warmth))
    return np.asarray(np.einsum("sg,sgh->sh", weights / weights.sum(1, keepdims=True), forecasts))


def _fit(
    history: History,
    values: Array,
    pattern: Pattern,
    horizon: int,
    trends: list[tuple[float, float]],
    penalty: float = 1,
    multiplies: bool = False,
    drift: float = 1,
) -> tuple[Array, Array]:
    """The forecasts and the AICc of each series under each setting."""
    season = pattern.factor.shape[1]
    settings = itertools.product(ALPHAS, trends, GAMMAS if season > 1 else [0])
    grid = np.array([(a, a * b, phi, (1 - a) * g) for a, (b, phi), g in settings]).T
    _, beta, phi, _ = grid
    unit, times = history.scale[:, None], np.arange(history.width)
    adjusted = pattern.remove(values) / unit

    early = history.seen & (times < history.starts[:, None] + 10)
    rise = np.where(beta > 0, slope(adjusted, early)[:, None], drift * slope(adjusted, history.seen)[:, None]) * phi
    since = mean(times, early)[:, None] - history.starts[:, None] + 1
    # Quick smoothing starts from the first value, and slow smoothing from a line through the first few.
    first = adjusted[np.arange(history.count), history.starts, None] - rise
    level = grid[0] * first + (1 - grid[0]) * (mean(adjusted, early)[:, None] - rise * since)
    shape = pattern.factor if multiplies else pattern.offset / unit

    forecasts, misfit = np.empty((*level.shape, horizon)), np.empty(level.shape)
    for rows in np.array_split(np.argsort(history.starts), -(-history.count // BATCH)):
        states = level[rows], rise[rows], np.repeat(shape[rows].T[..., None], len(phi), 2)
        with np.errstate(all="ignore"):  # a setting that diverges gets no weight
            misfit[rows] = _filter(values[rows] / unit[rows], history.seen[rows], grid, multiplies, *states)
            path = states[0][..., None] + states[1][..., None] * np.cumsum(phi[:, None] ** np.arange(1, horizon + 1), 1)
            swing = states[2][(history.width + np.arange(horizon)) % season].transpose(1, 2, 0)
            forecasts[rows] = path * swing if multiplies else path + swing
    size = 3 + (phi > 0) + (beta > 0) + (phi % 1 > 0) + (season if season > 1 else 0)
    count = history.seen.sum(1, keepdims=True)
    score = misfit + penalty * 2 * size * count / np.maximum(count - size - 1, 0.1)
    sound = np.isfinite(score) & np.isfinite(forecasts.sum(2))
    return np.where(sound[..., None], forecasts, 0) * unit[..., None], np.where(sound, score, np.inf)


def _filter(
    values: Array, seen: Array, grid: Array, multiplies: bool, levels: Array, rises: Array, shapes: Array
) -> Array:
    """Brings the states up to date, for series in order of their start. Gives minus twice the log likelihood."""
    alpha, beta, phi, gamma = grid
    starts, sums = seen.argmax(1), np.zeros((3, *levels.shape))
    for time in range(starts[0], values.shape[1]):
        begun = starts.searchsorted(time, "right")
        level, rise, shape = levels[:begun], rises[:begun], shapes[time % len(shapes), :begun]
        rise *= phi
        level += rise
        expected = level * shape if multiplies else level + shape
        error = (values[:begun, time, None] - expected) * seen[:begun, time, None]
        sums[0, :begun] += error**2
        sums[1, :begun] += (error / expected) ** 2
        sums[2, :begun] += np.log(expected) * seen[:begun, time, None]
        surprise = error / shape if multiplies else error
        shape += gamma * (error / level if multiplies else error)
        level += alpha * surprise
        rise += beta * surprise
    count = seen.sum(1, keepdims=True)
    absolute, relative = count * np.log(sums[:2] / count + 1e-24)
    positive = ((values > 0) | ~seen).all(1, keepdims=True)  # only then can errors be in proportion to the level
    return np.asarray(np.fmin(absolute, np.where(positive, relative + 2 * sums[2], np.nan)))
