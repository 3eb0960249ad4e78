"""Answers are about full trainings, so a short run is judged by where others like it have ended."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from halvard.search import pareto
from halvard.search.dimensions import Array
from halvard.search.goals import LARGEST, Goals
from halvard.search.ranking import ParetoRanking, Ranking
from halvard.search.table import Table
from halvard.search.tally import Tally
from halvard.search.taste.utility import Taste

PICKS = 3
ENOUGH_FINISHED = 3


class GuidedRanking(ParetoRanking):
    """Without a taste it is a ParetoRanking. With one, the few that would make the best front come first.

    That takes a trial that has passed this rung and is among the `finished`.
    """

    def __init__(self, goals: Goals, finished: Ranking, taste: Callable[[], Taste | None]) -> None:
        super().__init__(goals)
        self._finished, self._taste = finished, taste
        self._guided_by: tuple[Taste | None, int] = None, 0

    def _ordered(self) -> dict[int, int] | Tally:
        taste = self._taste()
        if (guide := (taste, len(self._finished) if taste else 0)) != self._guided_by:
            self._guided_by, self._places = guide, None
        return super()._ordered()

    def _is_guided(self) -> bool:
        return bool(self._taste())

    def _order(self, numbers: pareto.Lines, losses: Array) -> pareto.Lines:
        order, taste = super()._order(numbers, losses), self._taste()
        if not (taste and self._compared.all()):
            return order
        finals = self._finished.losses()
        if not (lines := [line for line, number in enumerate(numbers.tolist()) if number in finals]):
            return order
        losses = _moved(losses, losses[lines], np.array([finals[number] for number in numbers[lines]]))
        if taste.is_for_one_point and len(lines) >= ENOUGH_FINISHED:
            order = np.argsort(-taste.alone(losses), kind="stable")
        picks = taste.picks(losses, PICKS)
        return np.concatenate([picks, order[~np.isin(order, picks)]])


def as_if_full(table: Table) -> Table:
    """With the losses at each rung moved to the scale of the last."""
    losses, whole = table.losses.copy(), ~np.isnan(table.losses).any(axis=2) & table.known
    for rung in range(losses.shape[1] - 1):
        if (both := whole[:, rung] & whole[:, -1]).any():
            losses[:, rung] = _moved(losses[:, rung], losses[both, rung], losses[both, -1])
    return replace(table, losses=losses)


def _moved(losses: Array, early: Array, late: Array) -> Array:
    """As some trials moved from early to late. Too few to show a spread are taken to have grown in proportion."""
    start, end = np.median(early, axis=0), np.median(late, axis=0)
    before, after = (_width(early), _width(late)) if len(early) >= ENOUGH_FINISHED else (start, end)
    with np.errstate(all="ignore"):
        stretch = after / before
        moved = end + np.where((stretch > 0) & (stretch < np.inf), stretch, 1) * (losses - start)
    return np.asarray(moved.clip(-LARGEST, LARGEST))


def _width(losses: Array) -> Array:
    """One run that blew up does not change it."""
    return np.asarray(np.median(np.abs(losses - np.median(losses, axis=0)), axis=0))
