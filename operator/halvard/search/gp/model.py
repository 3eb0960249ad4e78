"""Fits one Gaussian process for each quantity that a sampler asks about."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from halvard.api.base import Number
from halvard.search.dimensions import Array
from halvard.search.gp.features import Features
from halvard.search.gp.kernel import Inputs, Kernel
from halvard.search.gp.posterior import Posterior
from halvard.search.gp.region import MOST_RESULTS, Region
from halvard.search.space import Space
from halvard.search.table import Table

MOST_PENDING = 64
REFIT_GROWTH = 1.12


@dataclass(frozen=True)
class Model:
    """One quantity, in units of its spread."""

    posterior: Posterior
    points: Callable[[Array], Array]
    unit: float

    def predict(self, rows: Array, rung: int = -1) -> tuple[Array, Array]:
        return self.posterior.predict(self.points(rows), rung)

    def mean(self, rows: Array) -> Array:
        return self.predict(rows)[0]


class Modeller:
    """Choosing a kernel's settings is the slow part, so it is done only when the study has grown by an eighth.

    In a short study with no rungs they are chosen on the trials up to that mark, so a restart arrives at the same ones.
    """

    def __init__(self, space: Space, levels: list[Number]) -> None:
        resources = np.array(levels or [1], float)
        self._space, self._depths = space, np.log(resources / resources[-1])
        self._settings: dict[Hashable, tuple[int, Array]] = {}

    def fit(
        self, name: Hashable, region: Region, targets: Callable[[Table], Array], late_rim: float | None = None
    ) -> Model | None:
        """None while there are too few results. A quantity with no `name` differs each time, and is fitted anew."""
        features = Features(self._space, region.table.rows)
        kernel = Kernel(features.owner, self._depths)

        def points(rows: Array) -> Array:
            return features((rows - region.centre) / region.reach + 0.5 if region.breadth else rows)

        table, mark = region.table, _last_mark(region.results)
        everywhere, values = points(table.rows), targets(table)
        if (count := np.count_nonzero(~np.isnan(values))) < 2:
            return None
        inputs, observed, unit = _observations(everywhere, values)
        fitted_at, settings = self._settings.get((name, region.breadth), (0, kernel.expected))
        if fitted_at != mark or name is None:
            late = 0 if region.breadth or values.shape[1] > 1 else min(region.results - mark, int(count) // 4)
            early = _observations(everywhere[:-late], targets(table[:-late]))[:2] if late else (inputs, observed)
            settings = kernel.fit(*early)
            self._settings[name, region.breadth] = mark, settings
        running = np.flatnonzero(table.active)[-MOST_PENDING:]
        pending = Inputs(everywhere[running], table.targets[running], running)
        return Model(Posterior(kernel, settings, inputs, observed, pending, late_rim), points, unit)


def _observations(points: Array, values: Array) -> tuple[Inputs, Array, float]:
    lines, rungs = np.nonzero(~np.isnan(values))
    if len(lines) > MOST_RESULTS:
        # Each trial's highest result says most, and after those the higher and newer ones.
        highest = np.append(lines[1:] != lines[:-1], True)
        kept = np.sort(np.lexsort((lines, rungs, highest))[-MOST_RESULTS:])
        lines, rungs = lines[kept], rungs[kept]
    observed = values[lines, rungs]
    means = np.bincount(rungs, observed) / np.maximum(np.bincount(rungs), 1)
    unit = float(np.std(observed - means[rungs]))
    unit = unit if unit > 1e-12 * np.abs(observed).max() else 1
    return Inputs(points[lines], rungs, lines), observed / unit, unit


def _last_mark(results: int) -> int:
    return min(results, math.ceil(REFIT_GROWTH ** math.floor(math.log(max(results, 1), REFIT_GROWTH))))
