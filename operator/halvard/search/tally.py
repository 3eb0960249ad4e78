"""Sorting into fronts takes quadratic time, so a large rung is ordered by how many of a sample beat each trial."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from halvard.search import pareto
from halvard.search.dimensions import Array

MOST_COMPARED = 128
ON_FRONT = -1  # in place of a count, so that the front goes first
GOLDEN = (5**0.5 - 1) / 2


class Tally:
    """Each trial's place, kept up as results arrive. It is always what a new Tally of the same results would give.

    A trial's number decides whether it is in the sample, by a rule that no sampler's or bracket's period fits. So the
    larger the rung, the more seldom the sample changes and all must be counted again.
    """

    def __init__(self, numbers: pareto.Lines, violations: Array, losses: Array) -> None:
        self._scale = len(numbers).bit_length()
        self._sample = losses[self._is_sampled(numbers) & (violations == 0)]
        feasible, counts = np.flatnonzero(violations == 0), self._beaten(losses)
        front = feasible[pareto.front(losses[feasible])]
        self._front, self._front_losses, counts[front] = numbers[front], losses[front], ON_FRONT
        self._sorted = sorted(zip(violations.tolist(), counts.tolist(), numbers.tolist(), strict=True))
        self._keys = {key[-1]: key for key in self._sorted}

    def __iter__(self) -> Iterator[int]:
        return map(itemgetter(-1), self._sorted)

    def __getitem__(self, number: int) -> int:
        return bisect_left(self._sorted, self._keys[number])

    def take(self, number: int, violation: float, losses: Array) -> bool:
        """Places a new or changed result. False: that would move too much, so make a new Tally."""
        size = len(self._keys) + (number not in self._keys)
        if size.bit_length() != self._scale or self._is_sampled(number) or number in self._front:
            return False
        no_worse, no_better = ((sign * self._front_losses <= sign * losses).all(axis=1) for sign in (1, -1))
        if violation or (no_worse & (~no_better | (self._front < number))).any():
            self._put(number, violation, int(self._beaten(losses[None])[0]))
            return True
        overtaken = self._front[no_better].tolist(), self._beaten(self._front_losses[no_better]).tolist()
        for other, count in zip(*overtaken, strict=True):
            self._put(other, 0, count)
        self._front = np.append(self._front[~no_better], number)
        self._front_losses = np.vstack([self._front_losses[~no_better], losses])
        self._put(number, 0, ON_FRONT)
        return True

    def _put(self, number: int, violation: float, count: int) -> None:
        if number in self._keys:
            del self._sorted[self[number]]
        self._keys[number] = violation, count, number
        insort(self._sorted, self._keys[number])

    def _is_sampled(self, numbers: pareto.Lines | int) -> NDArray[np.bool_]:
        return np.asarray(numbers * GOLDEN % 1 < MOST_COMPARED / 2**self._scale)

    def _beaten(self, losses: Array) -> pareto.Lines:
        beaten = np.ones((len(self._sample), len(losses)), bool)
        for own, theirs in zip(np.ascontiguousarray(losses.T), self._sample.T, strict=True):
            beaten &= theirs[:, None] <= own
        return np.asarray(beaten.sum(axis=0), np.intp)
