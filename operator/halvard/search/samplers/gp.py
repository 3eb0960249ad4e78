"""Bayesian optimisation with Gaussian processes that see every rung and predict the last.

After a short space-filling start it proposes the setting with the highest expected improvement, or for several
objectives gain in hypervolume (Daulton 2020), times the chance of keeping to each limit and the fading prior. It is
bolder than that while much of the budget is left, and under a deadline it then prefers what is quick (Lee 2020).
Once the user has said what they prefer, the gain is in the utility that was learned from that.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from scipy.special import log_ndtr

from halvard.api.spec import SearchSettings
from halvard.search import acquisition, pareto
from halvard.search.dimensions import Array
from halvard.search.gp import region as regions
from halvard.search.gp import targets
from halvard.search.gp.guidance import utility_gain
from halvard.search.gp.model import Model, Modeller
from halvard.search.gp.posterior import LATE_RIM
from halvard.search.gp.region import Region
from halvard.search.history import History
from halvard.search.knowledge import Knowledge
from halvard.search.samplers.base import Learner, Request
from halvard.search.table import Table
from halvard.search.taste import Taste
from halvard.search.taste.rungs import as_if_full

Score = Callable[[Array], Array]

FULL_STARTERS = 4
CHEAP_STARTERS = 10
LEADERS = 5
FEW_IN_FULL = 7
BOLDNESS = 0.9  # the share by which the uncertainty is widened, at the start
JUMPS = 0.25  # the share of a long study's trials that redraw one parameter of the leader
HASTE = 0.5  # the power of a trial's time by which its promise is divided, at the start


class GP(Learner):
    def __init__(self, history: History, settings: SearchSettings, knowledge: Knowledge) -> None:
        super().__init__(history, settings, knowledge)
        self._modeller, self._has_rungs = Modeller(self.space, history.levels), len(history.levels) > 1

    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        if request.heeds != "all":
            table.losses[:, slice(-1) if request.heeds == "last" else -1] = np.nan
        starters = CHEAP_STARTERS if self._has_rungs and request.progress < 0.2 else FULL_STARTERS
        if table.known.any(axis=1).sum() < starters:
            return [self._starter(table, request)]
        mixed = self.settings.multi_objective == "parego"
        table = table.scalarised(request.rng) if mixed else table
        table = as_if_full(table) if request.taste else table
        region = regions.choose(self.space, table, _leaders(table, request.taste), request.rung, request.rng)
        if region.breadth and request.rng.random() < JUMPS:
            return _jumps(region.leaders[0], request.rng)
        scores = [*self._gain(table, region, request, mixed), *self._chances(region), *self._haste(region, request)]
        if self.beliefs:
            scores.append(lambda rows: np.asarray(self.preference(rows, table, request)))

        def wanted(rows: Array) -> Array:
            return sum((score(rows) for score in scores), np.zeros(len(rows)))

        # A full training deserves more thought than a short run, or than one trial among thousands.
        rounds = 2 if region.breadth else 7 if request.rung == table.losses.shape[1] - 1 else 3
        return acquisition.climb(self.space, wanted, self._pool(region, request.rng), request.rng, rounds, region.reach)

    def _starter(self, table: Table, request: Request) -> Array:
        """The centre of the ranges, which is where people put their best guess; then far from what has been tried."""
        if self.beliefs and request.number % 2:
            return self.draw(request)
        rows = request.rng.random((8, len(self.space)))
        if not len(table):
            return np.where(self.space.ordered, 0.5, rows[0])
        # Distances wrap round, or the corners would always be farthest.
        apart = np.nan_to_num(np.abs(rows[:, None] - table.rows[-64:]), nan=0.25)
        return np.asarray(rows[(np.minimum(apart, 1 - apart) ** 2).sum(axis=2).min(axis=1).argmax()])

    def _pool(self, region: Region, rng: np.random.Generator) -> Array:
        count = 40 if region.breadth else 100
        anywhere = region.centre + region.reach * (rng.random((count, len(self.space))) - 0.5)
        nearby = acquisition.neighbours(self.space, region.leaders, count, rng, region.reach)
        return np.vstack(
            [
                anywhere.clip(0, 1),
                nearby,
                *([self.beliefs.sample(count // 2, rng)] if self.beliefs and not region.breadth else []),
            ]
        )

    def _gain(self, whole: Table, region: Region, request: Request, mixed: bool) -> Iterator[Score]:
        """Nothing until some trial has kept to the limits, so that those are sought first."""
        table, objectives = region.table, region.table.losses.shape[2]
        feasible = table.rows[(table.known.any(axis=1) | table.active) & (table.violations == 0)]
        squeeze = 1.5 if objectives == 1 else 0.1  # squeezing would bend a front
        fits = (
            self._modeller.fit(
                None if mixed else index,
                region,
                partial(targets.losses, objective=index, rung=request.rung, squeeze=squeeze),
                self._late_rim(table, request),
            )
            for index in range(objectives if len(feasible) else 0)
        )
        models = [model for model in fits if model]
        boldness = self._boldness(table, request)
        if len(models) > 1:
            volume = _hypervolume_gain(models, feasible, request.rung, boldness)
            # Answers are about full trainings, and until there is one nothing says how short runs compare with them.
            if request.taste and len(models) == objectives and table.known[:, -1].any():
                undone = [(model, targets.as_losses(table, at, squeeze, model)) for at, model in enumerate(models)]
                yield utility_gain(request.taste, whole, undone, request.rung, boldness, volume)
            else:
                yield volume
        elif models:
            model = models[0]

            def minima() -> Array:
                points = model.points(self.space.canonical(self._pool(region, request.rng)))
                return model.posterior.minima(points, 16, request.rng)

            best, name = float(model.mean(feasible).min()), self.settings.acquisition or "logei"
            wanted = acquisition.named(name, best, region.results, len(self.space), minima)

            def gain(rows: Array) -> Array:
                mean, deviation = model.predict(rows, request.rung)
                return wanted(mean, boldness * deviation)

            yield gain

    def _late_rim(self, table: Table, request: Request) -> float | None:
        """Short runs may go to the corners, where they are sometimes right. Many full ones need no such hint."""
        if not self._has_rungs or request.heeds != "all" or table.known[:, -1].sum() >= FEW_IN_FULL:
            return None
        return LATE_RIM if request.rung == table.losses.shape[1] - 1 else 0

    def _boldness(self, table: Table, request: Request) -> float:
        """A factor on the uncertainty. Short runs make exploring cheap, but the first full one must be a safe bet."""
        last = table.losses.shape[1] - 1
        if request.rung == last > 0 and not (table.known[:, -1] | (table.active & (table.targets == last))).any():
            return 0.5
        return 1 + BOLDNESS * (1 - request.progress)

    def _chances(self, region: Region) -> Iterator[Score]:
        def within(model: Model, rows: Array) -> Array:
            mean, deviation = model.predict(rows)
            return np.asarray(log_ndtr(-(mean + model.posterior.level) / deviation))

        for limit in range(region.table.excesses.shape[1]):
            if model := self._modeller.fit(("limit", limit), region, partial(targets.excesses, limit=limit)):
                yield partial(within, model)

    def _haste(self, region: Region, request: Request) -> Iterator[Score]:
        """Prefers what is quick, and shuns what the deadline would cut off."""
        if request.slowest and (model := self._modeller.fit("pace", region, targets.paces)):
            limit = np.log(request.slowest) / model.unit - model.posterior.level

            def haste(rows: Array) -> Array:
                mean, deviation = model.predict(rows)
                return np.asarray(
                    log_ndtr((limit - mean) / deviation) - HASTE * (1 - request.progress) * model.unit * mean
                )

            yield haste


def _jumps(leader: Array, rng: np.random.Generator) -> Array:
    """A local model cannot see past the ridge round its valley, and parameters often have their best values alone."""
    rows = np.tile(leader, (8, 1))
    rows[np.arange(len(rows)), rng.integers(len(leader), size=len(rows))] = np.nan
    return np.where(np.isnan(rows), rng.random(rows.shape), rows)


def _leaders(table: Table, taste: Taste | None) -> pareto.Lines:
    finished = np.flatnonzero(table.known[:, -1] & (table.violations == 0))
    if taste and taste.is_for_one_point and len(finished) >= LEADERS:
        return finished[np.argsort(-taste.alone(table.losses[finished, -1]), kind="stable")[:LEADERS]]
    if table.losses.shape[2] > 1:
        counts = table.known.sum(axis=0)
        rung = np.flatnonzero(counts >= min(LEADERS, counts.max()))[-1]
        if len(lines := np.flatnonzero(table.known[:, rung] & (table.violations == 0))):
            return lines[pareto.front(np.nan_to_num(table.losses[lines, rung]))]
    return table.ranked()[:LEADERS]


def _hypervolume_gain(models: list[Model], tried: Array, rung: int, boldness: float) -> Score:
    believed = np.column_stack([model.mean(tried) for model in models])
    front = believed[pareto.front(believed)]
    reference = front.max(axis=0) + np.maximum(0.2 * np.ptp(front, axis=0), 0.3)
    boxes = pareto.thinned_boxes(front, reference)

    def gain(rows: Array) -> Array:
        means, deviations = np.transpose([model.predict(rows, rung) for model in models], (1, 2, 0))
        return acquisition.log_hypervolume_improvement(means, boldness * deviations, boxes)

    return gain
