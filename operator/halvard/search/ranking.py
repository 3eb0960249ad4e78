"""The results at one rung, in order."""

import math
from bisect import bisect_left, insort
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from halvard.search import pareto
from halvard.search.dimensions import Array
from halvard.search.goals import Goals, Metrics, Standing
from halvard.search.tally import MOST_COMPARED, Tally


class Ranking:
    """By how far a trial oversteps the limits, then by the first objective."""

    def __init__(self, goals: Goals) -> None:
        self._goals = goals
        self._entries: list[tuple[Standing, int]] = []
        self.numbers: set[int] = set()

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[int]:
        return (number for _, number in self._entries)

    def add(self, number: int, metrics: Metrics) -> None:
        insort(self._entries, (self._goals.standing(metrics), number))
        self.numbers.add(number)

    def remove(self, number: int, metrics: Metrics) -> None:
        del self._entries[bisect_left(self._entries, (self._goals.standing(metrics), number))]
        self.numbers.remove(number)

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
        self._results: dict[int, Standing] = {}
        self._before: dict[int, Standing | None] = {}  # of those touched since the last ordering
        self._missing = [0] * len(goals.objectives)
        self._compared = np.ones(len(goals.objectives), bool)
        self._places: dict[int, int] | Tally | None = None

    def __iter__(self) -> Iterator[int]:
        return iter(self._ordered())

    def add(self, number: int, metrics: Metrics) -> None:
        super().add(number, metrics)
        losses = (math.inf if math.isnan(loss) else loss for loss in self._goals.losses(metrics))
        self._before.setdefault(number, None)
        self._results[number] = self._goals.violation(metrics), *losses
        self._count_missing(self._results[number], 1)

    def remove(self, number: int, metrics: Metrics) -> None:
        super().remove(number, metrics)
        self._before.setdefault(number, self._results[number])
        self._count_missing(self._results.pop(number), -1)

    def ahead(self, number: int, metrics: Metrics) -> int:
        """None is ahead of a trial that is yet to report an objective on which the others are compared."""
        places = self._ordered()
        if np.isinf(self._results[number][1:])[self._compared].any():
            return 0
        _, first_equal = self._entries[super().ahead(number, metrics)]
        return places[first_equal]

    def place(self, number: int, metrics: Metrics) -> int:
        return self._ordered()[number]

    def _count_missing(self, result: Standing, change: int) -> None:
        for objective, loss in enumerate(result[1:]):
            self._missing[objective] += change * (loss == math.inf)

    def _ordered(self) -> dict[int, int] | Tally:
        changed = [number for number, before in self._before.items() if before != self._results.get(number)]
        self._before = {}
        if self._places is None or (changed and not self._tallied(changed)):
            self._places = self._afresh()
        return self._places

    def _comparable(self) -> NDArray[np.bool_]:
        return np.array([2 * missing <= len(self) for missing in self._missing])

    def _tallied(self, changed: list[int]) -> bool:
        """Whether these could be placed without ordering all the rest again."""
        tally, results, compared = self._places, self._results, self._compared
        return (
            isinstance(tally, Tally)
            and bool((compared == self._comparable()).all())
            and all(n in results and tally.take(n, results[n][0], np.array(results[n][1:])[compared]) for n in changed)
        )

    def _afresh(self) -> dict[int, int] | Tally:
        self._compared, numbers = self._comparable(), np.array(sorted(self._results), np.intp)
        results = np.array([self._results[number] for number in numbers.tolist()], float)
        results = results.reshape(-1, 1 + len(self._compared))
        violations, losses = results[:, 0], results[:, 1:][:, self._compared]
        if len(self) > MOST_COMPARED and not self._is_guided():
            return Tally(numbers, violations, losses)
        losses = _worst_where_missing(losses)
        # Apart, so that an infeasible trial pushes no feasible one off the front.
        groups = (np.flatnonzero(violations == 0), np.flatnonzero(violations))
        order = np.concatenate([lines[self._order(numbers[lines], losses[lines])] for lines in groups])
        order = order[np.argsort(violations[order], kind="stable")]
        return {number: place for place, number in enumerate(numbers[order].tolist())}

    def _is_guided(self) -> bool:
        return False

    def _order(self, numbers: pareto.Lines, losses: Array) -> pareto.Lines:
        if len(losses) <= MOST_COMPARED:
            return pareto.order(losses)
        return np.searchsorted(numbers, [*Tally(numbers, np.zeros(len(numbers)), losses)])


def _worst_where_missing(losses: Array) -> Array:
    known = np.isfinite(losses)
    return np.where(known, losses, losses.max(axis=0, where=known, initial=-np.inf))
