"""A distribution over settings: a mixture of one kernel around each of some rows."""

import math

import numpy as np
from scipy.special import ndtr, ndtri

from halvard.search.dimensions import Array
from halvard.search.space import Space


class Parzen:
    """A kernel is a product over the parameters, and is uniform along those where its row is NaN.

    `widths` gives a standard deviation for each row and parameter, or broadcasts to that. A kernel keeps its category
    with a chance of one less twice its width, and otherwise draws any. `weights` are the kernels' shares.
    """

    def __init__(self, space: Space, rows: Array, widths: Array | float, weights: Array | None = None) -> None:
        self._space, self._blank, self._centres = space, np.isnan(rows), np.nan_to_num(rows, nan=0.5)
        self._weights = np.full(len(rows), 1 / len(rows)) if weights is None else weights / weights.sum()
        widths = np.broadcast_to(widths, rows.shape)
        # A kernel on a short discrete axis must still reach the neighbouring values.
        self._sigma = np.maximum(widths, 0.4 / space.counts)
        self._low, self._high = ndtr(-self._centres / self._sigma), ndtr((1 - self._centres) / self._sigma)
        self._redraw = (2 * widths).clip(0.1, 1)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        picks = rng.choice(len(self._weights), count, p=self._weights)
        centres, uniform = self._centres[picks], rng.random((count, len(self._space)))
        near = centres + self._sigma[picks] * ndtri(self._low[picks] + uniform * (self._high - self._low)[picks])
        same_or_any = np.where(rng.random(uniform.shape) < self._redraw[picks], uniform, centres)
        return np.where(self._blank[picks], uniform, np.where(self._space.ordered, near.clip(0, 1), same_or_any))

    def log_density(self, rows: Array) -> Array:
        """Relative to the uniform distribution, over the parameters that are active in each canonical row."""
        apart = rows[:, None, :] - self._centres
        scale = np.log(self._sigma * math.sqrt(2 * math.pi) * (self._high - self._low))
        terms = -0.5 * (apart / self._sigma) ** 2 - scale
        if not self._space.ordered.all():
            same = np.log(self._redraw + (1 - self._redraw) * np.where(self._space.ordered, 1, self._space.counts))
            terms = np.where(self._space.ordered, terms, np.where(np.abs(apart) < 1e-9, same, np.log(self._redraw)))
        terms[self._blank | np.isnan(apart)] = 0
        return np.asarray(np.logaddexp.reduce(terms.sum(axis=2) + np.log(self._weights), axis=1))
