"""Grid search with refinement: a coarse grid, then ever finer ones between the best point's neighbours.

The grid of level 0 has five points along each range, and each level halves the spacing. Lists of values and short
ranges are tried whole. Where textbook refinement would close in on one point for ever, this goes back now and then to
a finer grid over the whole space, so a discrete space is enumerated in the end. A window follows the best point as
results arrive: no worker waits for a round to end, and a best point on the window's edge moves it outward.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from halvard.api.base import Params, Value
from halvard.api.spec import SearchSettings
from halvard.search.dimensions import Array, Choice, Dimension
from halvard.search.history import History
from halvard.search.knowledge import Knowledge
from halvard.search.samplers.base import Request, Sampler

MOST_TRIED_WHOLE = 16  # a range with more values is treated as a float
REFINEMENTS = 6  # how much deeper the windows go after each grid over the whole space
LEVELS = 18
PATIENCE = 10_000  # forbidden settings in a row before a grid is given up

Centre = tuple[float | None, ...]  # a position for each parameter, or None to span it


class Grid(Sampler):
    """It fits no model and needs exact values, so it deals in settings where a Learner would deal in rows."""

    def __init__(self, history: History, settings: SearchSettings, knowledge: Knowledge) -> None:
        super().__init__(history, settings, knowledge)
        # Each grid carries on where it stopped. All that it has passed was tried, so a restart comes to the same place.
        self._remaining = functools.lru_cache(maxsize=1024)(self._grid)

    def candidates(self, request: Request) -> Iterable[Params]:
        best_first = functools.cache(lambda: self._best_first(request))
        centre = functools.cache(lambda level: self._centre(best_first(), level))
        for sweep in range(LEVELS):
            grids = itertools.chain(
                [(sweep, (None,) * len(self.space))],
                ((level + 1, centre(level)) for level in range(sweep, min(REFINEMENTS * (sweep + 1), LEVELS))),
            )
            for level, around in grids:
                # Not `yield from`, which would close the grid along with this generator.
                while around and (params := next(self._remaining(level, around), None)):
                    yield params

    def _best_first(self, request: Request) -> Array:
        table = self._history.table()
        return table.rows[table.scalarised(request.rng).ranked()]

    def _centre(self, rows: Array, level: int) -> Centre | None:
        """The first row that is a point of this level's grid."""
        cells = _cells(level)
        for column, axis in enumerate(self.space.dimensions):
            if _is_long(axis):
                at = rows[:, column]
                apart = np.minimum(*(abs(axis.snap(side(at * cells) / cells) - at) for side in (np.floor, np.ceil)))
                rows = rows[~(apart > 1e-3 / cells)]
        return tuple(None if np.isnan(position) else position for position in rows[0]) if len(rows) else None

    def _grid(self, level: int, centre: Centre) -> Iterator[Params]:
        points = {axis: _points(axis, level, at) for axis, at in zip(self.space.dimensions, centre, strict=True)}
        forbidden = 0
        for params in self.space.settings(points.__getitem__):
            forbidden = 0 if self.space.allows(params) else forbidden + 1
            if forbidden > PATIENCE:
                return
            yield params


def _cells(level: int) -> int:
    return 4 << level


def _is_long(axis: Dimension) -> bool:
    return axis.count > MOST_TRIED_WHOLE and not isinstance(axis, Choice)


def _points(axis: Dimension, level: int, centre: float | None) -> list[Value]:
    if not _is_long(axis):
        return list(axis.values()) if centre is None else [axis.value(centre)]
    cells = _cells(level)
    first, last = (0, cells) if centre is None else (round(centre * cells) - 2, round(centre * cells) + 2)
    values = (axis.value(index / cells) for index in range(max(first, 0), min(last, cells) + 1))
    return list(dict.fromkeys(_tidy(axis, value) for value in values))


def _tidy(axis: Dimension, value: Value) -> Value:
    """Twelve digits give 0.001 where the logarithm's rounding would give 0.0010000000000000002."""
    tidy = axis.nearest(float(f"{value:.12g}")) if isinstance(value, float) else None
    return value if tidy is None else tidy
