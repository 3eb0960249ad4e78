"""Partial dependence, and the same within the region round the best trial where it is surer (Moosbauer 2021)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halvard.insight.explanations.surrogate import Surrogate
from halvard.insight.explanations.words import brief
from halvard.search.dimensions import Array
from halvard.search.space import Space

GRID = 21
MOST_CATEGORIES = 64
CURVES, SHOWN = 128, 32
SPLITS, SMALLEST_REGION = 2, 16
BAND = 1.96

Mask = NDArray[np.bool_]


def dependence(surrogate: Surrogate, column: int, best: Array) -> dict[str, Any] | None:
    """Over the settings in which the parameter is active. None if there are hardly any."""
    space, axis = surrogate.space, surrogate.space.dimensions[column]
    rows = surrogate.uniform[~np.isnan(space.canonical(surrogate.uniform)[:, column])][:CURVES]
    if not len(rows):
        return None
    if axis.count <= (GRID if axis.ordered else MOST_CATEGORIES):
        grid = np.array([*map(axis.position, axis.values())])
    else:
        grid = np.unique(axis.snap(np.linspace(0, 1, GRID if axis.ordered else MOST_CATEGORIES)))
    stack = sweep(space, rows, column, grid)
    curves, variances = surrogate.curves(stack)
    inside, words = region(space, space.canonical(rows), variances.T, column, best)

    def band(chosen: Mask) -> dict[str, list[float]]:
        mean, doubt = curves[:, chosen].mean(axis=1), BAND * surrogate.doubt(stack[:, chosen])
        return {"mean": mean.tolist(), "low": (mean - doubt).tolist(), "high": (mean + doubt).tolist()}

    return {
        "grid": [axis.value(float(position)) for position in grid],
        **band(np.ones(len(rows), bool)),
        "ice": curves.T[:SHOWN].tolist(),
        "region": {"words": " and ".join(words) or "everywhere", **band(inside)},
    }


def sweep(space: Space, rows: Array, column: int, grid: Array) -> Array:
    """A layer of canonical rows for each position of one parameter."""
    stack = np.tile(rows, (len(grid), 1, 1))
    stack[:, :, column] = grid[:, None]
    return space.canonical(stack.reshape(-1, len(space))).reshape(stack.shape)


def region(space: Space, rows: Array, variances: Array, column: int, best: Array) -> tuple[Mask, list[str]]:
    """The best trial's leaf, in a tree that groups the rows by their curves of variance."""
    inside = np.ones(len(rows), bool)
    words: list[str] = []
    for _ in range(SPLITS):
        centred, count = (variances - variances[inside].mean(axis=0)) * inside[:, None], inside.sum()
        options = [
            (float(((side @ centred) ** 2).sum() / (size * (count - size))), side, text)
            for other in range(len(space))
            if other != column
            for side, text in _sides(space, other, rows[:, other], best[other])
            if SMALLEST_REGION <= (size := (side & inside).sum()) <= count - SMALLEST_REGION
        ]
        if options:
            _, side, text = max(options, key=lambda option: option[0])
            inside, words = inside & side, [*words, text]
    return inside, words


def _sides(space: Space, column: int, positions: Array, best: float) -> Iterator[tuple[Mask, str]]:
    """Of each way to split on one parameter, the side that has the best trial."""
    name, axis = space.names[column], space.dimensions[column]
    if np.isnan(best):
        return
    if not axis.ordered:
        yield np.isclose(positions, best), f"{name} = {brief(axis.value(best))}"
        return
    for cut in np.unique(axis.snap(np.linspace(0.1, 0.9, 9))):
        if best <= cut:
            yield positions <= cut, f"{name} <= {brief(axis.value(float(cut)))}"
        else:
            yield positions > cut, f"{name} > {brief(axis.value(float(cut)))}"
