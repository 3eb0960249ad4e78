"""The tree-structured Parzen estimator (Bergstra 2011), with one product kernel per trial to keep correlations.

It proposes what is likely among the best trials and unlikely among the rest. Running and failed trials count with the
rest, which keeps parallel workers apart and steers away from crashes.
"""

import math
from collections.abc import Iterable

import numpy as np
from scipy.special import logsumexp, ndtr, ndtri

from halvard.search.dimensions import Array
from halvard.search.samplers.base import Learner
from halvard.search.space import Space
from halvard.search.table import Table

STARTUP = 10
CANDIDATES = 24
MOST_GOOD = 25
MOST_BAD = 500  # a sample of the rest, so that a suggestion's cost has a ceiling


class Parzen:
    """A mixture of one kernel per row and a uniform one. A kernel is uniform where its row is inactive."""

    def __init__(self, space: Space, rows: Array, width: float) -> None:
        self._space, self._width = space, width
        self._rows = np.vstack([rows, np.full(len(space), np.nan)])
        self._blank = np.isnan(self._rows)
        self._centres = np.where(self._blank, 0.5, self._rows)
        counts = np.array([axis.count for axis in space.dimensions], float)
        # A kernel on a short discrete axis must still reach the neighbouring values.
        self._sigma = np.maximum(width, 0.4 / counts)
        self._low, self._high = ndtr(-self._centres / self._sigma), ndtr((1 - self._centres) / self._sigma)
        self._counts = np.where(space.ordered, 1, counts)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        picks = rng.integers(len(self._rows), size=count)
        centres, uniform = self._centres[picks], rng.random((count, len(self._space)))
        near = centres + self._sigma * ndtri(self._low[picks] + uniform * (self._high - self._low)[picks])
        same_or_any = np.where(rng.random(uniform.shape) < self._redraw, uniform, centres)
        return np.where(self._blank[picks], uniform, np.where(self._space.ordered, near.clip(0, 1), same_or_any))

    def log_density(self, rows: Array) -> Array:
        """Relative to the uniform distribution, over the parameters that are active in each row."""
        apart = rows[:, None, :] - self._centres
        scale = np.log(self._sigma * math.sqrt(2 * math.pi) * (self._high - self._low))
        ordered = -0.5 * (apart / self._sigma) ** 2 - scale
        same = np.log(self._redraw + (1 - self._redraw) * self._counts)
        unordered = np.where(np.abs(apart) < 1e-9, same, math.log(self._redraw))
        terms = np.where(self._space.ordered, ordered, unordered)
        terms[self._blank | np.isnan(apart)] = 0
        return np.asarray(logsumexp(terms.sum(axis=2), axis=1) - math.log(len(self._rows)))

    @property
    def _redraw(self) -> float:
        """The chance that a kernel forgets its category."""
        return min(1.0, max(0.1, 2 * self._width))


class TPE(Learner):
    def propose(self, table: Table, rng: np.random.Generator) -> Iterable[Array]:
        ranked = table.ranked()
        if len(ranked) < STARTUP:
            return []
        good = ranked[: min(math.ceil(len(ranked) / 10), MOST_GOOD)]
        sampled = rng.choice(len(table), min(len(table), MOST_BAD), replace=False)
        bad = np.setdiff1d(np.union1d(sampled, np.flatnonzero(table.active)), good)
        width = max(0.01, 0.25 * len(ranked) ** (-1 / (len(self.space) + 4)) * min(1, math.sqrt(50 / len(ranked))))
        likely, unlikely = (Parzen(self.space, table.rows[group], width) for group in (good, bad))
        drawn = likely.sample(CANDIDATES, rng)
        rows = self.space.canonical(drawn)
        return drawn[np.argsort(unlikely.log_density(rows) - likely.log_density(rows))]
