"""CMA-ES (Hansen 2016): a normal distribution that follows the better half of each generation and learns its shape.

A generation is a run of consecutive trials, and the distribution is rebuilt from them for each suggestion.

Departures:
- No worker waits. A generation counts once most of it has ended, and steps are cut to a plausible length, since a
  trial may come from an older distribution or from the user (Hansen 2011).
- Draws are mirrored at the bounds. A discrete axis keeps enough spread to reach the next value.
- Categories have no order, so each has a chance of its own that follows the better half.
- It restarts at random once it has collapsed or stalled, with the same population.
- Every `ERA` generations it begins afresh from the best trial, which puts a ceiling on the cost. With several
  objectives an era is short, and each pursues another mix of them.
"""

import math
from collections.abc import Iterable

import numpy as np

from halvard.search.dimensions import Array
from halvard.search.samplers.base import Learner, Request
from halvard.search.space import Space
from halvard.search.table import Table

ERA, SHORT_ERA = 200, 6
STEP = 0.25
COLLAPSED = 1e-4
MARGIN = 0.3  # the least deviation along a discrete axis, in cells
CATEGORY_RATE = 0.3
CANDIDATES = 32


class Gaussian:
    """The tutorial's update, with positive weights only. No axis gets a deviation below its `floor`."""

    def __init__(self, mean: Array, floor: Array) -> None:
        self.mean, self.step, self.covariance, self._floor = mean, STEP, np.eye(len(mean)), floor
        self._step_path, self._shape_path = np.zeros((2, len(mean)))
        self._decompose()

    @property
    def collapsed(self) -> bool:
        deviations = self.step * np.sqrt(self.covariance.diagonal())
        return bool((deviations < COLLAPSED + 1.01 * self._floor).all() or self.step < COLLAPSED**2)

    def steps(self, count: int, rng: np.random.Generator) -> Array:
        return np.asarray(self.step * (rng.normal(size=(count, len(self.mean))) * self._scales) @ self._axes.T)

    def update(self, points: Array, weights: Array) -> None:
        n, mass = len(self.mean), 1 / float(weights @ weights)
        step_rate, shape_rate = (mass + 2) / (n + mass + 5), (4 + mass / n) / (n + 4 + 2 * mass / n)
        rank_one = 2 / ((n + 1.3) ** 2 + mass)
        rank_many = min(1 - rank_one, 2 * (mass - 1.75 + 1 / mass) / ((n + 2) ** 2 + mass))
        damping = 1 + step_rate + 2 * max(0, math.sqrt((mass - 1) / (n + 1)) - 1)

        steps = (points - self.mean) / self.step
        white = (steps @ self._axes / self._scales) @ self._axes.T
        cut = 1 / np.maximum(1, np.linalg.norm(white, axis=1, keepdims=True) / (math.sqrt(n) + 2 * n / (n + 2)))
        steps, white = steps * cut, white * cut
        self._step_path += math.sqrt(step_rate * (2 - step_rate) * mass) * weights @ white - step_rate * self._step_path
        stride = math.hypot(*self._step_path) / (math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2)))
        self._shape_path *= 1 - shape_rate
        if stride < 1.4 + 2 / (n + 1):  # else the step is far too small, and must grow before the shape does
            self._shape_path += math.sqrt(shape_rate * (2 - shape_rate) * mass) * weights @ steps

        self.mean = self.mean + self.step * weights @ steps
        self.covariance *= 1 - rank_one - rank_many
        self.covariance += rank_one * np.outer(self._shape_path, self._shape_path)
        self.covariance += rank_many * (steps.T * weights) @ steps
        self.step = min(self.step * math.exp(min(1, step_rate / damping * (stride - 1))), 1)
        self._decompose()

    def _decompose(self) -> None:
        np.fill_diagonal(self.covariance, np.maximum(self.covariance.diagonal(), (self._floor / self.step) ** 2))
        variances, self._axes = np.linalg.eigh(self.covariance)
        self._scales = np.sqrt(np.maximum(variances, 1e-14 * variances[-1]))


class Strategy:
    """One run from a start to its collapse: a Gaussian over the ordered parameters, and chances for the categories."""

    def __init__(self, space: Space, start: Array) -> None:
        self._space, self._best, self._stalled = space, math.inf, 0
        self._numeric = np.flatnonzero(space.ordered & (space.counts > 1))
        self._chances = {
            column: np.full(int(space.counts[column]), 1 / space.counts[column])
            for column in np.flatnonzero(~space.ordered)
        }
        floor = MARGIN / space.counts[self._numeric]
        self._gaussian = Gaussian(start[self._numeric], floor) if len(floor) else None

    @property
    def spent(self) -> bool:
        return self._stalled > 10 + 3 * len(self._space) or bool(self._gaussian and self._gaussian.collapsed)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Later rows stray further, for when the near ones are all tried or forbidden."""
        rows = rng.random((count, len(self._space)))
        if gaussian := self._gaussian:
            points = gaussian.mean + gaussian.steps(count, rng) * np.geomspace(1, 4, count)[:, None]
            rows[:, self._numeric] = 1 - abs(1 - points % 2)
        for column, chances in self._chances.items():
            learnt = (rng.choice(len(chances), count, p=chances) + 0.5) / len(chances)
            rows[:, column] = np.where(rng.random(count) < 0.15 / len(self._chances), rows[:, column], learnt)
        return rows

    def learn(self, parents: Array, place: float, rng: np.random.Generator) -> None:
        """`parents` are best first, and `place` is that of the first among all trials."""
        self._best, self._stalled = min(self._best, place), 0 if place < self._best else self._stalled + 1
        weights = math.log(len(parents) + 0.5) - np.log(np.arange(len(parents)) + 1)
        weights /= weights.sum()
        for column, chances in self._chances.items():
            votes = weights @ (np.floor(parents[:, [column]] * len(chances)) == np.arange(len(chances)))
            chances += CATEGORY_RATE * (votes - votes.sum() * chances)
        if gaussian := self._gaussian:
            # The table has no position for an inactive parameter, and only the cell of a discrete one. Taking that as
            # a step of zero would shrink the distribution for no reason, so a draw stands in wherever it could be true.
            points, drawn = parents[:, self._numeric], gaussian.mean + gaussian.steps(len(parents), rng)
            unseen = np.isnan(points) | (abs(drawn - points) < 0.5 / self._space.counts[self._numeric])
            gaussian.update(np.where(unseen, drawn.clip(0, 1), points), weights)


class CMAES(Learner):
    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        size = self.settings.population or 4 + int(3 * math.log(len(self.space)))
        if len(table) < size or not table.known.any():
            return [self.draw(request)]
        return self._replay(table, size).sample(CANDIDATES, request.rng)

    def _replay(self, table: Table, size: int) -> Strategy:
        era = size * (ERA if table.losses.shape[2] == 1 else SHORT_ERA)
        first = len(table) - len(table) % era
        rng = np.random.default_rng([self.settings.seed, first, size])  # the same for every trial of the era
        ranked = table.scalarised(rng).ranked()
        places = np.full(len(table), np.inf)
        places[ranked] = np.arange(len(ranked))
        ended = np.isfinite(places) | ~table.active
        strategy = Strategy(self.space, self._start(table.rows[ranked[ranked < first][:1]], rng))
        for lines in np.arange(first, len(table) - len(table) % size).reshape(-1, size):
            if (count := ended[lines].sum()) <= size / 2:
                continue
            better = lines[np.argsort(places[lines])[: min(count // 2, np.isfinite(places[lines]).sum())]]
            if len(better):
                strategy.learn(table.rows[better], places[better[0]], rng)
            if strategy.spent or (not len(better) and count == size):
                strategy = Strategy(self.space, rng.random(len(self.space)))
        return strategy

    def _start(self, best: Array, rng: np.random.Generator) -> Array:
        """At the best row of earlier eras if there is one, or else amid the priors."""
        if len(best):
            return np.where(np.isnan(best[0]), 0.5, best[0])
        return self.beliefs.sample(64, rng).mean(axis=0) if self.beliefs else np.full(len(self.space), 0.5)
