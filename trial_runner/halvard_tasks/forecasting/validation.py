"""Rolling validation: forecasts from earlier origins, judged by what came after."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from halvard_tasks.forecasting.history import Array, History
from halvard_tasks.forecasting.space import FOLDS

ENOUGH = 40  # forecasts in a fold; with fewer series than that, each is forecast from several origins
MOST_ORIGINS = 6


@dataclass(frozen=True)
class Fold:
    learnt: History  # up to the earliest origin, for shared models to learn from
    asked: History  # a row for each series and origin
    truth: Array  # 0 where it is unknown
    weights: Array  # of each absolute error in the mean MASE

    @classmethod
    def at(cls, values: Array, season: int, horizon: int, cuts: list[int], shortest: int) -> Fold | None:
        """Each of `cuts` is how many periods before the end an origin lies. None if there is nothing to judge by."""
        width, padded = values.shape[1], np.pad(values, [(0, 0), (max(cuts), horizon)], constant_values=np.nan)
        spans = np.concatenate([padded[:, max(cuts) - cut :][:, : width + horizon] for cut in cuts])
        past, truth, learnt = spans[:, min(cuts) : width], spans[:, width:], values[:, : -max(cuts)]
        judged = (_known(past) >= shortest) & (_known(truth) > 0)
        if not (judged.any() and _known(learnt).any()):
            return None
        varies = judged & (np.fmin.reduce(past, 1) < np.fmax.reduce(past, 1))  # a constant has no MASE
        judged = varies if varies.any() else judged
        asked, truth = History(past[judged], season), truth[judged]
        weights = ~np.isnan(truth) / (asked.scale * _known(truth) * len(truth))[:, None]
        return cls(History(learnt[_known(learnt) > 0], season), asked, np.nan_to_num(truth), weights)

    def errors(self, forecast: Array) -> Array:
        """Their absolute values add up to the MASE, and an average of forecasts has the average of theirs."""
        return np.ravel((forecast - self.truth) * self.weights)


def split(values: Array, season: int, horizon: int, most_cells: int, seed: int) -> tuple[list[Fold], Fold | None]:
    """Folds for the search, the latest first, and the test, which lies after all of them."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(_known(values) > 1))
    if not len(order):
        return [], None
    values = values[order[: max(most_cells // values.shape[1], 8)]]
    length = int(np.sort(_known(values))[len(values) // 2])
    shortest = min(max(2 * season, 8), max(length // 2, 1))

    test = Fold.at(values, season, horizon, [horizon], shortest) if length >= 2 * horizon + shortest else None
    if test:
        values, length = values[:, :-horizon], length - horizon
    nearest = min(horizon, length - shortest)  # short series are judged on as much of a horizon as they can spare
    room = max(0, length - nearest - max(shortest, length // 2))
    origins = int(np.clip(min(ENOUGH // len(values), most_cells // values.size), 1, MOST_ORIGINS))
    stride = int(np.clip(room // (FOLDS * origins - 1), 1, horizon))
    cuts = range(nearest, nearest + room + 1, stride)
    groups = [list(cuts[first : first + origins]) for first in range(0, min(len(cuts), FOLDS * origins), origins)]
    folds = [Fold.at(values, season, horizon, group, shortest) for group in groups]
    return [fold for fold in folds if fold], test


def _known(values: Array) -> Array:
    return np.asarray((~np.isnan(values)).sum(1))
