"""Which rows train and which judge. Each row gets a place from 0 to 1, and every split is a cut of those places."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from halvard_tasks.contract import TaskError
from halvard_tasks.tabular.scores import Array

ALWAYS_TRAINS = -1.0
MOST_HELD_OUT = 30_000


@dataclass(frozen=True)
class Fold:
    train: Array  # shuffled, so that any prefix is a sample
    valid: Array


@dataclass(frozen=True)
class Splitter:
    y: Array
    has_classes: bool
    groups: Array | None
    times: Array | None
    rng: np.random.Generator

    def test(self, fraction: float) -> tuple[Array, Array]:
        """The rows for the search, and those kept from it."""
        kept = self._places(np.arange(len(self.y))) >= 1 - fraction - 1e-12 * bool(fraction)
        return np.flatnonzero(~kept), np.flatnonzero(kept)

    def folds(self, rows: Array, count: int) -> list[Fold]:
        """Their indices are into `rows`. One fold is a holdout."""
        places, timed = self._places(rows), self.times is not None
        if count == 1:
            cuts = np.array([1 - min(0.2, MOST_HELD_OUT / len(rows)), 1])
        else:
            cuts = np.linspace(0.5 if timed else 0, 1, count + 1)
        parts = np.searchsorted(cuts, places + 1e-12, side="right") - 1
        folds = [
            Fold(
                self.rng.permutation(np.flatnonzero(parts < part if timed else parts != part)),
                self.rng.permutation(np.flatnonzero(parts == part)),
            )
            for part in range(count)
        ]
        if usable := [fold for fold in folds if len(fold.train) > 1 and len(fold.valid)]:
            return usable
        field = "time" if timed else "target" if self.groups is None else "group"
        raise TaskError(f"{field}: its values leave no rows to train on or none to judge on; name another column.")

    def _places(self, rows: Array) -> Array:
        if self.times is not None:  # rows of one moment stay together
            return np.searchsorted(np.sort(self.times[rows]), self.times[rows]) / len(rows)
        if self.groups is not None:
            names, codes = np.unique(self.groups[rows], return_inverse=True)
            return (self.rng.permutation(len(names))[codes] + 0.5) / len(names)
        return self._stratified(self.y[rows])

    def _stratified(self, y: Array) -> Array:
        """Each class, or each band of a number, is spread evenly. A class's only row is too precious to judge on."""
        strata = y if self.has_classes else np.searchsorted(np.quantile(y, np.arange(1, 20) / 20), y)
        sizes, order = np.bincount(strata), self.rng.permutation(len(y))
        turn = np.asarray(pd.Series(strata[order]).groupby(strata[order]).cumcount())
        spread = (turn + self.rng.random(len(sizes))[strata[order]]) / sizes[strata[order]]
        places, alone = np.empty(len(y)), self.has_classes & (sizes[strata] == 1)
        places[order[np.argsort(spread - alone[order])]] = np.arange(len(y)) / len(y)
        return np.where(alone, ALWAYS_TRAINS, places)
