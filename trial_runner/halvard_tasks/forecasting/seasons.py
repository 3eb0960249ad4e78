"""The season, where the times alone do not settle it."""

from __future__ import annotations

import numpy as np

from halvard_tasks.forecasting.calendars import DAY, Calendar, Even
from halvard_tasks.forecasting.history import Array, mean

USUAL_SEASONS = (4, 5, 7, 12, 24, 48, 52)


def candidates(calendar: Calendar) -> list[int]:
    """Hours may repeat by the day or by the week."""
    season, step = calendar.season, calendar.step if isinstance(calendar, Even) else None
    if season and season <= 96 and isinstance(step, np.timedelta64) and season * step == DAY:
        return [season, 7 * season]
    return [season] if season else []


def choose(values: Array, seasons: list[int]) -> int:
    """The last of `seasons` if it has come round often, and repeating it is clearly better than repeating the first."""
    if not seasons:
        return find_season(values)
    short, long = seasons[0], seasons[-1]
    if short == long or values.shape[1] < 4 * long:
        return short
    changes = [abs(values[:, long:] - values[:, long - lag : -lag]) for lag in (short, long)]
    daily, weekly = (mean(each, ~np.isnan(each)) for each in changes)
    return long if (weekly < 0.9 * daily).mean() > 0.5 else short


def find_season(values: Array) -> int:
    """For period numbers: the shortest lag at which changes clearly repeat, and about as well as at any other."""
    changes = np.diff(values[:5000])
    known = ~np.isnan(changes)
    changes = changes - mean(changes, known)[:, None]
    changes /= np.sqrt(np.maximum(mean(changes**2, known), 1e-300))[:, None]

    def products(lag: int) -> Array:
        return np.asarray((changes[:, lag:] * changes[:, :-lag])[known[:, lag:] & known[:, :-lag]])

    echoes = {}
    for lag in USUAL_SEASONS:
        before, at, after = map(products, (lag - 1, lag, lag + 1))
        if min(map(len, (before, at, after))) >= lag and at.mean() > max(
            0.1, 3 / len(at) ** 0.5, before.mean(), after.mean()
        ):
            echoes[lag] = at.mean()
    return next((lag for lag, echo in echoes.items() if echo > 0.7 * max(echoes.values())), 1)
