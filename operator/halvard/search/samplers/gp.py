"""Bayesian optimisation with Gaussian processes that see every rung and predict the last.

A short space-filling start is followed by the setting with the highest acquisition: for several objectives the
expected gain in hypervolume, in either case times the chance of keeping to each limit, and times the fading prior.
"""

import functools
from collections.abc import Callable, Iterable

import numpy as np
from scipy.special import log_ndtr

from halvard.api.spec import SearchSettings
from halvard.search import acquisition, pareto
from halvard.search.dimensions import Array
from halvard.search.gp import region as regions
from halvard.search.gp import targets
from halvard.search.gp.knobs import K
from halvard.search.gp.model import Model, Modeller
from halvard.search.gp.region import Region
from halvard.search.history import History
from halvard.search.knowledge import Knowledge
from halvard.search.samplers.base import Learner, Request
from halvard.search.table import Table

Score = Callable[[Array], Array]
LONGEST_FRONT = {2: 64, 3: 20, 4: 10}  # by the number of objectives, since the boxes below it multiply


class GP(Learner):
    def __init__(self, history: History, settings: SearchSettings, knowledge: Knowledge) -> None:
        super().__init__(history, settings, knowledge)
        self._rungs, self._flat = Modeller(self.space, history.levels), Modeller(self.space, [])

    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        rng, results = request.rng, int(table.known.sum() + table.failed.sum())
        if table.known.any(axis=1).sum() < (K['init'] if table.losses.shape[1] > 1 and not request.rung else K['init0']):
            return [self._opening(table, request)]
        if self.settings.multi_objective == "parego":
            table, results = table.scalarised(rng), results if len(table) > regions.MOST_TRIALS else -len(table)
        leaders = _leaders(table)
        region = regions.choose(table, self.space.ordered, leaders, rng)
        scores = [*self._gains(region, request, results), *self._chances(region, results)]
        if self.beliefs:
            scores.append(lambda rows: self.preference(rows, table, request))
        pool = self._pool(region, table.rows[leaders], rng)
        return acquisition.climb(self.space, lambda rows: sum(score(rows) for score in scores), pool, rng, 2 if region.breadth else K['rounds'], region.reach)

    def _opening(self, table: Table, request: Request) -> Array:
        """The centre of the ranges, which is where people put their best guess; then far from what has been tried."""
        rng = request.rng
        if self.beliefs and request.number % 2:
            return self.draw(request)
        rows = rng.random((8, len(self.space)))
        if not len(table):
            return np.where(self.space.ordered, 0.5, rows[0])
        apart = np.nan_to_num(np.abs(rows[:, None] - table.rows[-64:]), nan=0.25)
        return rows[(np.minimum(apart, 1 - apart) ** 2).sum(axis=2).min(axis=1).argmax()]

    def _pool(self, region: Region, leaders: Array, rng: np.random.Generator) -> Array:
        count = 40 if region.breadth else 100
        anywhere = region.centre + region.reach * (rng.random((count, len(self.space))) - 0.5)
        believed = [self.beliefs.sample(count // 2, rng)] if self.beliefs else []
        return np.vstack([anywhere.clip(0, 1), acquisition.neighbours(self.space, leaders, count, rng, region.reach), *believed])

    def _gains(self, region: Region, request: Request, results: int) -> list[Score]:
        table = region.table
        given = np.flatnonzero((~np.isnan(table.losses[~table.failed])).any(axis=1).sum(axis=0) >= 2)
        feasible = table.rows[(table.known.any(axis=1) | table.active) & (table.violations == 0)]
        if not (len(given) and len(feasible)):
            return []
        models = [
            self._rungs.fit(index, region, lambda part, index=index: targets.losses(part.losses[:, :, index], part.failed, request.rung), results)
            for index in given
        ]
        if len(models) > 1:
            return [_hypervolume_gain(models, feasible)]
        model = models[0]
        best = float(model.predict(feasible)[0].min())

        def minima() -> Array:
            return model.minima(self.space.canonical(self._pool(region, feasible, request.rng)), request.rng)

        wanted = acquisition.named(self.settings.acquisition or "logei", best, len(table), len(self.space), minima)
        boldness = K['opt'] + (K['end'] - K['opt']) * request.progress
        rung = request.rung if K['low'] else -1

        def gain(rows: Array) -> Array:
            mean, deviation = model.predict(rows, rung)
            if K['acq'] == 'ucb':
                return boldness * deviation - mean
            return wanted(mean, boldness * deviation)

        return [gain]

    def _chances(self, region: Region, results: int) -> list[Score]:
        def within(model: Model, rows: Array) -> Array:
            mean, deviation = model.predict(rows)
            return np.asarray(log_ndtr(-(mean + model.posterior.level) / deviation))

        measured = np.flatnonzero((~np.isnan(region.table.excesses)).sum(axis=0) >= 2)
        return [
            functools.partial(within, self._flat.fit(index, _flattened(region), lambda part, index=index: targets.excesses(part.excesses[:, [index]]), results))
            for index in measured
        ]


def _flattened(region: Region) -> Region:
    from dataclasses import replace

    return replace(region, table=replace(region.table, targets=np.zeros_like(region.table.targets)))


def _leaders(table: Table) -> pareto.Lines:
    ranked = table.ranked()
    if table.losses.shape[2] == 1:
        return ranked[: 1 if len(table) > regions.MOST_TRIALS else 5]
    rung = np.flatnonzero(table.known.sum(axis=0) >= min(5, table.known.sum(axis=0).max()))[-1]
    lines = np.flatnonzero(table.known[:, rung] & (table.violations == 0))
    return lines[pareto.front(np.nan_to_num(table.losses[lines, rung]))] if len(lines) else ranked[:5]


def _hypervolume_gain(models: list[Model], tried: Array) -> Score:
    believed = np.column_stack([model.predict(tried)[0] for model in models])
    front = believed[pareto.front(believed)]
    reference = front.max(axis=0) + np.maximum(0.2 * np.ptp(front, axis=0), 0.3)
    boxes = pareto.open_boxes(front[pareto.spread(front, LONGEST_FRONT[len(models)])], reference)

    def gain(rows: Array) -> Array:
        means, deviations = np.transpose([model.predict(rows) for model in models], (1, 2, 0))
        return acquisition.log_hypervolume_improvement(means, deviations, boxes)

    return gain
