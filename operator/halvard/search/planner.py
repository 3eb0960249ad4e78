"""Fits the scheduler's wishes into the budget, keeping enough back for the leader to train in full."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from halvard.api.base import Number
from halvard.api.spec import Budget
from halvard.search.history import History
from halvard.search.record import Record
from halvard.search.samplers import Sampler
from halvard.search.schedulers import Scheduler


@dataclass(frozen=True)
class Move:
    trial: Record | None  # None: a new one
    resource: Number | None


class Planner:
    def __init__(self, history: History, sampler: Sampler, scheduler: Scheduler, budget: Budget) -> None:
        self._history, self._sampler, self._scheduler, self.budget = history, sampler, scheduler, budget
        self.full = scheduler.full or 1
        self.hurrying = False  # time is short, so the leader skips the rungs that remain

    def moves(self, limit: int) -> list[Move]:
        """What could start now, in order. The first is certain; the budget may not stretch to all the rest."""
        return list(itertools.islice(self._moves(limit), limit))

    def room(self, limit: int) -> int:
        """How many new trials may start, counting no further than `limit`."""
        if self.budget.trials is not None:
            limit = min(limit, self.budget.trials - len(self._history))
        opening = self._scheduler.opening().resource or 1
        first = self._scheduler.levels[0] if self._scheduler.checks else opening
        affordable = self._spare(None, first) / first + 1
        return self._sampler.untried(max(0, int(min(limit, max(affordable, not self._history)))))

    def leader(self) -> Record | None:
        """The best trial still in the race at the highest rung short of a full training."""
        for level in reversed(self._scheduler.levels[:-1]):
            for _, number in self._history.rungs[level]:
                if self._history.records[number].phase not in ("Failed", "Pruned"):
                    return self._history.records[number]
        return None

    def _moves(self, limit: int) -> Iterator[Move]:
        history, room, leader = self._history, self.room(limit), self.leader()
        yield from (Move(trial, trial.target) for trial in history.phases["Pending"].values())
        owed = leader if leader and leader.phase == "Paused" else None
        if owed and self.hurrying:
            yield Move(owed, self.full)
        promoted = False
        for trial in self._scheduler.promotions(admitting=room > 0):
            level = self._scheduler.above(trial.target) or self.full
            if self._spare(trial, level) >= 0 and not (trial is owed and self.hurrying):
                promoted = True
                yield Move(trial, level)
        yield from itertools.repeat(Move(None, self._scheduler.opening().resource), room)
        quiet = not (room or promoted or self.hurrying or history.active())
        if owed and quiet and (not history.finished or self._spare(owed, self.full) >= 0):
            yield Move(owed, self.full)

    def _spare(self, trial: Record | None, level: Number) -> float:
        """What would be left after this run, and after either it or the leader had then trained in full."""
        if self.budget.full_trainings is None:
            return math.inf
        history, leader = self._history, self.leader()
        promised = sum(self._promised(running) for running in history.active())
        left = self.budget.full_trainings * self.full - history.spent - promised
        reserve = self._cost(level, self.full)
        if leader and leader is not trial and leader.phase != "Succeeded":
            reserve = max(reserve, self._cost(self._next_decision(leader), self.full))
        return left - self._cost(trial.target if trial else 0, level) - reserve + 1e-9

    def _promised(self, trial: Record) -> float:
        """What a running trial will still use before the next decision on it."""
        if self._history.fidelity is None or self._history.promotion == "restart":
            return 0  # charged when it started
        return max(0, self._next_decision(trial) - self._history.cost(trial))

    def _next_decision(self, trial: Record) -> Number:
        return (self._scheduler.above(trial.resource) if self._scheduler.checks else trial.target) or self.full

    def _cost(self, start: Number | None, end: Number) -> float:
        start = start or 0
        return 0 if start >= end else end if self._history.promotion == "restart" else end - start
