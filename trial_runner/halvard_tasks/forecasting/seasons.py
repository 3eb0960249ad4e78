"""The season of series whose times are period numbers, and so do not tell."""

from __future__ import annotations

import numpy as np

from halvard_tasks.forecasting.history import Array, mean

USUAL_SEASONS = (4, 5, 7, 12, 24, 48, 52)


def find_season(values: Array) -> int:
    """The shortest lag at which changes clearly repeat, and about as well as at any other."""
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
