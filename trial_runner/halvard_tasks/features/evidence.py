"""Whether a column says anything about the target."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

Array = NDArray[Any]
MOST_CLASSES = 8


def sample(rows: int, most: int) -> Array:
    """Up to `most` row numbers, shuffled in the same way each time."""
    return np.random.default_rng(0).permutation(rows)[:most]


def targets(y: Any, classify: bool | None, ranked: bool = False) -> Array:
    """The target as centred columns: itself, or one for each of the commonest classes.

    Unless told, takes text, and integers with up to 20 values, for classes. A missing value counts as the mean.
    """
    values = pd.Series(np.ravel(y))
    if classify is None:
        classify = values.dtype.kind != "f" and (values.dtype.kind not in "iu" or values.nunique() <= 20)
    if classify:
        classes = values.value_counts().index
        common = classes[: 1 if len(classes) == 2 else MOST_CLASSES]
        return standard(np.column_stack([(values == each).to_numpy(float, na_value=0) for each in common]))
    return standard((values.rank() if ranked else values).to_numpy(float)[:, None])


def standard(columns: Array) -> Array:
    """Mean 0 and deviation 1, with 0 for what is missing, infinite or constant."""
    known = np.isfinite(columns)
    centred = np.where(known, columns, 0.0)
    size = np.abs(centred).max(axis=0, initial=0)
    centred = centred / np.where(size > 0, size, 1)  # so that squares do not overflow
    centred = np.where(known, centred - centred.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    spread = np.sqrt((centred**2).sum(axis=0) / max(len(columns), 1))
    result: Array = centred / np.where(spread > 1e-12, spread, np.inf)
    return result


def strength(columns: Any, target: Array) -> Array:
    """How many standard errors each column, dense or sparse, is from having no correlation with the centred target.

    The error is the larger of the usual one and the one that allows for outliers, so a few rows prove nothing.
    """
    squares = columns.multiply(columns) if sparse.issparse(columns) else columns**2
    rows, weights = len(target), target**2
    mean = np.asarray(columns.sum(axis=0)).reshape(-1, 1) / rows
    usual = (np.asarray(squares.sum(axis=0)).reshape(-1, 1) / rows - mean**2) * weights.sum(axis=0)
    robust = squares.T @ weights - 2 * mean * (columns.T @ weights) + mean**2 * weights.sum(axis=0)
    scores: Array = np.abs(columns.T @ target) / np.sqrt(np.maximum(np.maximum(usual, robust), 1e-12))
    return np.asarray(scores.max(axis=1))


def discoveries(columns: Any, target: Array, rate: float) -> Array:
    """The columns that pass at this false-discovery rate, strongest first, by Benjamini and Yekutieli's rule."""
    scores = strength(columns, target)
    order, places = np.argsort(-scores, kind="stable"), np.arange(1, len(scores) + 1)
    chances = 2 * special.ndtr(-scores[order]) * target.shape[1]
    return order[: places[chances * len(scores) * (1 / places).sum() <= rate * places].max(initial=0)]


def unexplained(columns: Array, basis: Array) -> Array:
    """What is left of `columns` after least squares on the orthonormal `basis`."""
    left: Array = columns - basis @ (basis.T @ columns)
    return left


def span(columns: Array) -> Array:
    """An orthonormal basis of the centred columns."""
    powers, axes = np.linalg.eigh(columns.T @ columns)
    real = powers > 1e-9 * max(len(columns), 1)
    basis: Array = columns @ (axes[:, real] / np.sqrt(powers[real]))
    return basis
