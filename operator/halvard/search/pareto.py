"""Comparing trials on several objectives. Each line of `losses` is a trial, and lower is better."""

import numpy as np
from numpy.typing import NDArray

from halvard.search.dimensions import Array

Lines = NDArray[np.intp]

AUGMENT = 0.05
LONGEST_FRONT = {2: 64, 3: 20, 4: 10}  # by the number of objectives, since the boxes below it multiply


def front(losses: Array) -> Lines:
    """The lines that no other dominates, and of equal ones the first."""
    remaining, kept = np.lexsort(losses.T[::-1]), []
    if losses.shape[1] == 2 and len(losses):  # in one pass, however long the front
        least = np.minimum.accumulate(losses[remaining, 1])
        return np.asarray(remaining[np.append(True, least[1:] < least[:-1])])
    while len(remaining):
        kept.append(remaining[0])
        remaining = remaining[(losses[remaining] < losses[remaining[0]]).any(axis=1)]
    return np.array(kept, np.intp)


def ranks(losses: Array) -> Lines:
    """0 for the front, 1 for the front of the rest, and so on."""
    no_worse = np.ones((len(losses), len(losses)), bool)
    for column in losses.T:
        no_worse &= column[:, None] <= column
    dominates = no_worse & ~no_worse.T
    rank, ahead, level = np.full(len(losses), -1), dominates.sum(axis=0), 0
    while (current := (ahead == 0) & (rank < 0)).any():
        rank[current], ahead, level = level, ahead - dominates[current].sum(axis=0), level + 1
    return rank


def spread(losses: Array, count: int) -> Lines:
    """The best on the first objective, then always the farthest from those chosen."""
    points = (losses - losses.min(axis=0)) / np.maximum(np.ptp(losses, axis=0), 1e-300)
    chosen, distance = [int(points[:, 0].argmin())], np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        distance = np.minimum(distance, np.linalg.norm(points - points[chosen[-1]], axis=1))
        distance[chosen[-1]] = -1
        chosen.append(int(distance.argmax()))
    return np.array(chosen)


def order(losses: Array) -> Lines:
    """Best first: front by front, and each spread out so that no one objective breaks the ties (Schmucker 2021)."""
    rank = ranks(losses)
    fronts = [np.flatnonzero(rank == level) for level in range(rank.max(initial=-1) + 1)]
    return np.concatenate([np.empty(0, np.intp), *(lines[spread(losses[lines], len(lines))] for lines in fronts)])


def open_boxes(losses: Array, reference: Array) -> tuple[Array, Array]:
    """The corners of disjoint boxes that make up what lies below `reference` and is dominated by no line."""
    lower, upper = np.full((1, len(reference)), -np.inf), reference[None].astype(float)
    for point in losses[front(losses)]:
        hit = (point < upper).all(axis=1)
        lowers, uppers, low, high = [lower[~hit]], [upper[~hit]], lower[hit], upper[hit]
        for axis, value in enumerate(point):
            below, along = low[:, axis] < value, np.arange(len(point)) == axis
            lowers.append(low[below])
            uppers.append(np.where(along, value, high[below]))
            low = np.where(along, np.maximum(low, value), low)
        lower, upper = np.vstack(lowers), np.vstack(uppers)
    return lower, upper


def thinned_boxes(losses: Array, reference: Array) -> tuple[Array, Array]:
    """The open boxes of a front, or of a part of it that spreads along a long one."""
    return open_boxes(losses[spread(losses, LONGEST_FRONT[len(reference)])], reference)


def hypervolume(losses: Array, reference: Array) -> float:
    ideal = np.minimum(losses.min(axis=0, initial=np.inf), reference)
    lower, upper = open_boxes(losses, reference)
    return float(np.prod(reference - ideal) - np.prod((upper - np.maximum(lower, ideal)).clip(0), axis=1).sum())


def chebyshev(losses: Array, weights: Array) -> Array:
    """ParEGO's one number for normalised losses (Knowles 2006)."""
    return np.asarray((losses * weights).max(axis=-1) + AUGMENT * (losses * weights).sum(axis=-1))
