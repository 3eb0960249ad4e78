"""For the models that need it: no gaps, categories one-hot, and numbers on one scale."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtri

from halvard_tasks.tabular.encoding import MOST_ONE_HOT
from halvard_tasks.tabular.scores import Array

MOST_ROWS = 20_000  # to estimate from
FARTHEST = 8  # standard deviations
QUANTILES = 64


class Scaler:
    """`scaling` is "standard", "quantile", or "none" to keep the numbers in their own units."""

    def __init__(self, x: Array, categories: dict[int, int], scaling: str) -> None:
        x, self._scales = x[:MOST_ROWS], scaling != "none"
        values = {i: np.sort(x[np.isfinite(x[:, i]), i]) for i in range(x.shape[1])}
        self._columns = [i for i, v in values.items() if i not in categories and len(v) and v[0] < v[-1]]
        self._gaps = [i for i, v in values.items() if 0 < len(v) < len(x)]
        pairs = [(i, code) for i in categories for code in _commonest(values[i])]
        self._hot_columns, self._hot_codes = np.array(pairs, int).reshape(-1, 2).T
        self._curves = [_normal_scores(values[i]) for i in self._columns] if scaling == "quantile" else []
        self._centre = np.array([values[i].mean(dtype=float) for i in self._columns], np.float32)
        self._spread = np.array([values[i].std(dtype=float) for i in self._columns], np.float32)
        self.width = len(self._columns) + len(self._gaps) + len(pairs)

    def transform(self, x: Array) -> Array:
        numbers = (x[:, self._columns] - self._centre) / self._spread
        for place, (column, curve) in enumerate(zip(self._columns, self._curves, strict=False)):
            numbers[:, place] = np.interp(x[:, column], *curve)
        numbers = np.nan_to_num(numbers.clip(-FARTHEST, FARTHEST), copy=False)
        if not self._scales:
            numbers = np.where(np.isnan(x[:, self._columns]), self._centre, x[:, self._columns])
        blocks = [numbers, np.isnan(x[:, self._gaps]), x[:, self._hot_columns] == self._hot_codes]
        made = np.hstack(blocks, dtype=np.float32)
        return made if made.shape[1] else np.zeros((len(x), 1), np.float32)


def _commonest(codes: Array) -> Array:
    counts = np.bincount(codes.astype(int))
    present = np.count_nonzero(counts)
    return np.argsort(-counts, kind="stable")[: 1 if present == 2 else min(present, MOST_ONE_HOT)]


def _normal_scores(ordered: Array) -> tuple[Array, Array]:
    """Tied values take the middle of their ranks, so that a column of mostly zeros is not flung to one end."""
    knots = np.unique(ordered[np.linspace(0, len(ordered) - 1, QUANTILES).astype(int)])
    ranks = np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")
    return knots, ndtri(ranks / (2 * len(ordered)))
