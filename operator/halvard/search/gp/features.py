"""Settings as points in a space where distance means something."""

import math

import numpy as np

from halvard.search.dimensions import Array
from halvard.search.space import Space

MOST_COLUMNS = 64
UNSEEN = -1


class Features:
    """An ordered parameter is one column, and a category one for each value. Inactive ones lie at the origin.

    The values of a long list that no `seen` row has share a column. Their distances from those rows stay the same.
    """

    def __init__(self, space: Space, seen: Array | None = None) -> None:
        self._counts = np.where(space.ordered, 1, space.counts).astype(int)
        slots = [np.arange(count) for count in self._counts]
        self._seen: dict[int, Array] = {}
        if seen is not None:
            for long in np.flatnonzero(self._counts > MOST_COLUMNS).tolist():
                self._seen[long] = np.intersect1d(np.floor(seen[:, long] * self._counts[long]), slots[long])
                slots[long] = np.append(self._seen[long], UNSEEN)
        self.owner = np.repeat(np.arange(len(space)), [*map(len, slots)])  # each column's parameter
        self._ordered, self._slot = np.flatnonzero(space.ordered[self.owner]), np.concatenate(slots)

    def __call__(self, rows: Array) -> Array:
        values = np.floor(rows * self._counts)
        for long, seen in self._seen.items():
            values[~np.isin(values[:, long], seen) & ~np.isnan(values[:, long]), long] = UNSEEN
        # Two categories are then as far apart as the ends of a range.
        points = (values[:, self.owner] == self._slot) * math.sqrt(0.5)
        centred = rows[:, self.owner[self._ordered]] - 0.5
        points[:, self._ordered] = np.where(np.isnan(centred), 0, centred)
        return np.asarray(points)
