"""A space as a sequence of decisions, one for each parameter and parents first, each among a few options."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from halvard.search.dimensions import Array, Dimension
from halvard.search.space import Space

Options = NDArray[np.intp]
SKIPPED = -1  # the option of a parameter that is inactive
BINS = 8  # a longer range is cut into this many options, and the value is drawn within the one that is chosen


class Decisions:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._centres = [_centres(space.dimensions[column]) for column in space.parents_first]
        self.widths = np.array([*map(len, self._centres)])

    def taken(self, rows: Array) -> Options:
        """By row and step, the option that leads to it."""
        positions = rows[:, self._space.parents_first]
        nearest = [np.searchsorted((c[1:] + c[:-1]) / 2, at) for c, at in zip(self._centres, positions.T, strict=True)]
        return np.where(np.isnan(positions), SKIPPED, np.transpose(nearest))

    def play(self, policy: Callable[[int, Options], Options], count: int, rng: np.random.Generator) -> Array:
        """The rows of `count` episodes. The policy is given the step, and the options that were taken before it."""
        space, rows = self._space, rng.random((count, len(self._space)))
        options, canonical = np.full(rows.shape, SKIPPED), rows.copy()
        for step, column in enumerate(space.parents_first):
            axis, active, chosen = space.dimensions[column], space.active(column, canonical), policy(step, options)
            rows[:, column] = (chosen + rows[:, column]) / BINS if _binned(axis) else self._centres[step][chosen]
            canonical[:, column] = np.where(active, axis.snap(rows[:, column]), np.nan)
            options[:, step] = np.where(active, chosen, SKIPPED)
        return rows


def _binned(axis: Dimension) -> bool:
    return axis.ordered and axis.count > BINS


def _centres(axis: Dimension) -> Array:
    return (np.arange(BINS) + 0.5) / BINS if _binned(axis) else np.array([*map(axis.position, axis.values())])
