"""The results at one rung, in order."""

from bisect import bisect_left, insort
from collections.abc import Iterator

import numpy as np

from halvard.search import pareto
from halvard.search.dimensions import Array
from halvard.search.goals import Goals, Metrics, Standing

MOST_COMPARED = 128


class Ranking:
    """By how far a trial oversteps the limits, then by the first objective."""

    def __init__(self, goals: Goals) -> None:
        self._goals = goals
        self._entries: list[tuple[Standing, int]] = []

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[int]:
        return (number for _, number in self._entries)

    def add(self, number: int, metrics: Metrics) -> None:
        insort(self._entries, (self._goals.standing(metrics), number))

    def remove(self, number: int, metrics: Metrics) -> None:
        del self._entries[bisect_left(self._entries, (self._goals.standing(metrics), number))]

    def losses(self) -> dict[int, Standing]:
        return {number: standing[1:] for standing, number in self._entries}

    def ahead(self, number: int, metrics: Metrics) -> int:
        """How many did better."""
        return bisect_left(self._entries, (self._goals.standing(metrics),))

    def place(self, number: int, metrics: Metrics) -> int:
        """From 0, with ties going to the earlier trial."""
        return bisect_left(self._entries, (self._goals.standing(metrics), number))


class ParetoRanking(Ranking):
    """For several objectives. One that most trials have not given at this rung is left out of the comparison."""

    def __init__(self, goals: Goals) -> None:
        super().__init__(goals)
        self._results: dict[int, list[float]] = {}
        self._places: dict[int, int] = {}
        self._placed: dict[int, list[float]] = {}
        self._compared = np.ones(len(goals.objectives), bool)

    def __iter__(self) -> Iterator[int]:
        return iter(self._ordered())

    def add(self, number: int, metrics: Metrics) -> None:
        super().add(number, metrics)
        self._results[number] = [
            self._goals.violation(metrics),
            *np.nan_to_num(self._goals.losses(metrics), nan=np.inf),
        ]

    def remove(self, number: int, metrics: Metrics) -> None:
        super().remove(number, metrics)
        del self._results[number]

    def ahead(self, number: int, metrics: Metrics) -> int:
        """None is ahead of a trial that is yet to report an objective on which the others are compared."""
        places, own = self._ordered(), self._results[number]
        if np.isinf(own[1:])[self._compared].any():
            return 0
        return min(places[other] for other, result in self._results.items() if result == own)

    def place(self, number: int, metrics: Metrics) -> int:
        return self._ordered()[number]

    def _ordered(self) -> dict[int, int]:
        if self._placed != self._results:
            numbers = sorted(self._results)
            results = np.array([self._results[number] for number in numbers], float)
            results = results.reshape(-1, 1 + len(self._compared))
            self._compared = 2 * np.isfinite(results[:, 1:]).sum(axis=0) >= len(results)
            violations, losses = results[:, 0], _worst_where_missing(results[:, 1:][:, self._compared])
            # Apart, so that an infeasible trial pushes no feasible one off the front.
            groups = (np.flatnonzero(violations == 0), np.flatnonzero(violations))
            order = np.concatenate([lines[self._order(np.take(numbers, lines), losses[lines])] for lines in groups])
            order = order[np.argsort(violations[order], kind="stable")]
            self._places, self._placed = {numbers[line]: place for place, line in enumerate(order)}, dict(self._results)
        return self._places

    def _order(self, numbers: pareto.Lines, losses: Array) -> pareto.Lines:
        return _by_fronts(losses)


def _worst_where_missing(losses: Array) -> Array:
    known = np.isfinite(losses)
    return np.where(known, losses, losses.max(axis=0, where=known, initial=-np.inf))


def _by_fronts(losses: Array) -> pareto.Lines:
    """Sorting into fronts takes quadratic time, so a large rung is ordered by how many of a sample beat each trial."""
    if len(losses) <= MOST_COMPARED:
        return pareto.order(losses)
    sample = losses[:: -(-len(losses) // MOST_COMPARED)]
    beaten = np.ones((len(losses), len(sample)), bool)
    for own, theirs in zip(losses.T, sample.T, strict=True):
        beaten &= theirs <= own[:, None]
    counts = beaten.sum(axis=1)
    counts[pareto.front(losses)] = -1
    return np.argsort(counts, kind="stable")
