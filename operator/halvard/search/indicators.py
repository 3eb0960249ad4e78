"""How good a whole front is. Hypervolume is in `pareto`.

A front's lines are its losses. Any axes before those hold further fronts, in which a line of NaN is no point.
"""

import itertools
from functools import cache, reduce

import numpy as np

from halvard.search.dimensions import Array

REFERENCE = 1.1  # for hypervolume, on losses scaled from 0 to 1
STEPS = {2: 32, 3: 10, 4: 6}  # by the number of objectives, which gives 33, 66 and 84 weightings


@cache
def weightings(objectives: int) -> Array:
    """Evenly spaced weights that sum to 1, each objective alone included (Das and Dennis 1998)."""
    steps = STEPS[objectives]
    shares = [w for w in itertools.product(range(steps + 1), repeat=objectives) if sum(w) == steps]
    return np.asarray(np.divide(shares, steps))


def spacing(fronts: Array) -> Array:
    """The deviation of the L1 distances to the nearest neighbour. Lower is more even, and under three points have 0."""
    apart = np.sum([np.abs(axis[..., None] - axis[..., None, :]) for axis in np.moveaxis(fronts, -1, 0)], axis=0)
    nearest = np.fmin.reduce(np.where(np.eye(fronts.shape[-2], dtype=bool), np.nan, apart), axis=-1)
    count = np.maximum(np.isfinite(nearest).sum(axis=-1), 1)
    mean = np.nansum(nearest, axis=-1) / count
    return np.asarray(np.sqrt(np.nansum((nearest - mean[..., None]) ** 2, axis=-1) / count))


def extents(fronts: Array) -> Array:
    return np.asarray(np.nanmax(fronts, axis=-2) - np.nanmin(fronts, axis=-2))


def maximum_spread(fronts: Array) -> Array:
    """The diagonal of the bounding box."""
    return np.asarray(np.linalg.norm(extents(fronts), axis=-1))


def shortfalls(losses: Array, weights: Array) -> Array:
    """By line and weighting, the largest weighted loss."""
    return np.asarray(reduce(np.maximum, map(np.outer, losses.T, weights.T)))


def r2(front: Array, weights: Array) -> float:
    """The mean over the weightings of the least shortfall from an ideal at 0. Lower is better."""
    return float(shortfalls(front, weights).min(axis=0).mean())
