"""Fits the scheduler's wishes into the budget, keeping enough back for the leader to train in full."""

import itertools
import math
from collections.abc import Iterator

from halvard.api.base import Number
from halvard.search.history import History
from halvard.search.record import Record
from halvard.search.samplers import Sampler
from halvard.search.schedulers import Scheduler
from halvard.search.schedulers.base import Move


class Planner:
    def __init__(self, history: History, sampler: Sampler, scheduler: Scheduler) -> None:
        self._history, self._sampler, self._scheduler = history, sampler, scheduler
        self._allowance, self.full = scheduler.allowance, scheduler.allowance.full
        self.converged = False
        scheduler.places = self._places

    def moves(self, limit: int) -> list[Move]:
        """What could start now, in order. The first is certain; the budget may not stretch to all the rest."""
        return list(itertools.islice(self._moves(limit), limit))

    def room(self, limit: int) -> int:
        """How many new trials may start, counting no further than `limit`."""
        opening = self._scheduler.opening().resource or 1
        affordable = self._spare(None, opening) / opening + 1
        return self._places(min(limit, max(affordable, not self._history.started, self._is_last_chance())))

    def _is_last_chance(self) -> bool:
        """Whether the energy went on trials that were all stopped, while a new one would be sure to train in full."""
        history = self._history
        return bool(
            self._allowance.budget.joules
            and history.phases["Pruned"]
            and not (history.phases["Succeeded"] or history.phases["Paused"] or history.active())
            and next(reversed(history.records.values())).phase != "Failed"
            and self._scheduler.opening().floor == self.full
        )

    def _places(self, limit: float) -> int:
        """`room`, but for the resource."""
        return 0 if self.converged else self._sampler.untried(max(0, int(min(limit, self._allowance.trials))))

    def _leader(self) -> Record | None:
        """The best trial still in the race at the highest rung short of a full training."""
        for level in reversed(self._scheduler.levels[:-1]):
            for number in self._history.rungs[level]:
                if self._history.records[number].phase not in ("Failed", "Pruned"):
                    return self._history.records[number]
        return None

    def _moves(self, limit: int) -> Iterator[Move]:
        yield from (Move(trial, trial.target) for trial in self._history.phases["Pending"].values())
        plan = self._scheduler.plan()
        yield from self._fitted(limit) if plan is None else plan

    def _fitted(self, limit: int) -> Iterator[Move]:
        history, room, leader = self._history, self.room(limit), self._leader()
        owed = leader if leader and leader.phase == "Paused" else None
        if owed and self._allowance.hurrying:
            yield Move(owed, self.full)
        promoted = False
        for trial in self._scheduler.promotions(admitting=room > 0):
            level = self._scheduler.above(trial.target) or self.full
            if self._spare(trial, level) >= 0 and not (trial is owed and self._allowance.hurrying):
                promoted = True
                yield Move(trial, level)
        yield from itertools.repeat(Move(None, self._scheduler.opening().resource), room)
        quiet = not (room or promoted or self._allowance.hurrying or history.active())
        if owed and quiet and (self._spare(owed, self.full) >= 0 or self._may_overspend()):
            yield Move(owed, self.full)

    def _may_overspend(self) -> bool:
        """For the sake of one full result. Energy is only forecast, so what was kept back of it may be gone."""
        allowance = self._allowance
        return not self._history.phases["Succeeded"] and (allowance.resource > 0 or bool(allowance.budget.joules))

    def _spare(self, trial: Record | None, level: Number) -> float:
        """What would be left after this run, and after either it or the leader had then trained in full."""
        if self._allowance.budget.full_trainings is None:
            return math.inf
        leader, reserve = self._leader(), self._cost(level, self.full)
        if leader and leader is not trial and leader.phase != "Succeeded":
            reserve = max(reserve, self._cost(leader.target, self.full))
        return self._allowance.resource - self._cost(trial.target if trial else 0, level) - reserve

    def _cost(self, start: Number | None, end: Number) -> float:
        start = start or 0
        return 0 if start >= end else end if self._history.promotion == "restart" else end - start
