"""Settings as points in a space where distance means something."""

import math

import numpy as np

from halvard.search.dimensions import Array
from halvard.search.space import Space


class Features:
    """An ordered parameter is one column, and a category one for each value. Inactive ones lie at the origin."""

    def __init__(self, space: Space) -> None:
        widths = np.where(space.ordered, 1, space.counts).astype(int)
        self.owner = np.repeat(np.arange(len(space)), widths)  # each column's parameter
        self._ordered, self._counts = space.ordered[self.owner], widths[self.owner]
        self._slot = np.concatenate([np.arange(width) for width in widths])

    def __call__(self, rows: Array) -> Array:
        wide = rows[:, self.owner]
        # Two categories are then as far apart as the ends of a range.
        points = np.where(self._ordered, wide - 0.5, (np.floor(wide * self._counts) == self._slot) * math.sqrt(0.5))
        points[np.isnan(points)] = 0
        return points
