"""Fits one Gaussian process for each quantity that a sampler asks about."""

import math
from collections.abc import Callable, Hashable

import numpy as np

from halvard.api.base import Number
from halvard.search.dimensions import Array
from halvard.search.gp.features import Features
from halvard.search.gp.knobs import K
from halvard.search.gp.process import Inputs, Kernel, Posterior
from halvard.search.gp.region import Region
from halvard.search.space import Space
from halvard.search.table import Table

REFIT_GROWTH = 1.12


class Model:
    """One quantity at the last rung, in units of its spread."""

    def __init__(self, posterior: Posterior, points: Callable[[Array], Array], unit: float) -> None:
        self.posterior, self._points, self.unit = posterior, points, unit

    def predict(self, rows: Array, rung: int = -1) -> tuple[Array, Array]:
        return self.posterior.predict(self._points(rows), rung)

    def minima(self, rows: Array, rng: np.random.Generator) -> Array:
        return self.posterior.minima(self._points(rows), 16, rng)


class Modeller:
    """Choosing the kernel's settings is the slow part, so it is done only each time the results have grown by an eighth,
    and on the results up to that mark, so that a restarted study arrives at the same ones.
    """

    def __init__(self, space: Space, levels: list[Number]) -> None:
        self._features = Features(space)
        resources = np.array(levels or [1], float)
        self._kernel = Kernel(self._features.owner, np.log(resources / resources[-1]) / math.log(27))
        self._settings: dict[Hashable, tuple[int, Array]] = {}

    def fit(self, name: Hashable, region: Region, targets: Callable[[Table], Array], results: int) -> Model:
        """`targets` gives the quantity by line and rung. `results` counts those of the whole study."""
        table, mark = region.table, _last_mark(results)

        def points(rows: Array) -> Array:
            return self._features((rows - region.centre) / region.reach + 0.5 if region.breadth else rows)

        everywhere, values = points(table.rows), targets(table)
        inputs, observed, unit = _observations(everywhere, values)
        fitted_at, settings = self._settings.get((name, region.breadth), (0, self._kernel.expected))
        if fitted_at != mark:
            lines = len(table) - (0 if region.breadth or table.losses.shape[1] > 1 else min(results - mark, len(observed) // 4))
            early = _observations(everywhere[:lines], targets(table[:lines]))
            settings = self._kernel.fit(early[0], early[1])
            self._settings[name, region.breadth] = mark, settings
        running = np.flatnonzero(table.active)[-64:]
        pending = Inputs(everywhere[running], table.targets[running], running)
        return Model(Posterior(self._kernel, settings, inputs, observed, pending), points, unit)


def _observations(points: Array, values: Array) -> tuple[Inputs, Array, float]:
    lines, rungs = np.nonzero(~np.isnan(values))
    if len(lines) > K['cap']:
        # Each trial's highest result says most, and after those the higher and newer ones.
        highest = np.append(lines[1:] != lines[:-1], True)
        kept = np.sort(np.lexsort((lines, rungs, highest))[-K['cap']:])
        lines, rungs = lines[kept], rungs[kept]
    observed = values[lines, rungs]
    counts = np.bincount(rungs)
    unit = float(np.std(observed - (np.bincount(rungs, observed) / np.maximum(counts, 1))[rungs])) or 1
    return Inputs(points[lines], rungs, lines), observed / unit, unit


def _last_mark(results: int) -> int:
    return min(results, math.ceil(REFIT_GROWTH ** math.floor(math.log(max(results, 1), REFIT_GROWTH))))
