"""The scheduler that trains every trial in full, and what the others may decide differently."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from halvard.api.base import Number, Params
from halvard.api.spec import Fidelity, StudySpec
from halvard.api.study import Stage
from halvard.api.trial import Parent
from halvard.search.allowance import Allowance
from halvard.search.history import History
from halvard.search.record import Record
from halvard.search.schedulers import ladder
from halvard.search.table import Heeds


@dataclass(frozen=True)
class Opening:
    resource: Number | None
    bracket: int | None = None
    floor: Number | None = None  # in a run that may be stopped, the first step at which it is compared
    parent: Parent | None = None
    params: Params | None = None  # when they are not the sampler's to choose
    heeds: Heeds = "all"


@dataclass(frozen=True)
class Move:
    trial: Record | None  # None: a new one
    resource: Number | None


class Scheduler:
    """`admitting` tells a scheduler whether the budget and the space still allow new trials."""

    def __init__(self, history: History, allowance: Allowance) -> None:
        self.history, self.allowance, self.levels = history, allowance, history.levels
        self.full = self.levels[-1] if self.levels else None
        self.places: Callable[[int], int] = lambda wanted: wanted  # how many of so many new trials the planner allows

    @classmethod
    def rungs(cls, spec: StudySpec) -> list[Number]:
        """In steps of the fidelity, or else in instances."""
        if spec.instances:
            return [len(spec.instances.values)]
        return cls.ladder(spec.fidelity) if spec.fidelity else []

    @staticmethod
    def ladder(fidelity: Fidelity) -> list[Number]:
        """The rungs, ending with a full training."""
        return [ladder.full(fidelity)]

    @property
    def checks(self) -> list[Number]:
        """The steps at which a running trial may be stopped."""
        return []

    def objection(self, trial: Record, check: Number) -> str | None:
        """Why a trial that has just reached this check should stop."""
        return None

    def opening(self) -> Opening:
        """Where the next new trial runs to."""
        return Opening(self.full)

    def promotions(self, admitting: bool) -> Iterable[Record]:
        """The paused trials that have earned the next rung, the most urgent first."""
        return []

    def losers(self, admitting: bool) -> Iterable[Record]:
        """The paused trials that can no longer earn it."""
        return []

    def dropped(self, admitting: Callable[[], bool]) -> list[tuple[Record, str]]:
        """The paused trials to prune now, and why. Until there is a result, a loser may yet stand in."""
        losers = self.losers(admitting()) if self.history.finished else []
        return [(trial, "Others in its bracket did better.") for trial in losers]

    def plan(self) -> Iterable[Move] | None:
        """What can start now, from a scheduler that keeps to the budget by itself."""
        return None

    def schedule(self, trial: Record) -> list[Stage] | None:
        """The settings that trained this trial's model, if they can change on the way."""
        return None

    def above(self, resource: Number | None) -> Number | None:
        return next((level for level in self.levels if level > (resource or 0)), self.full)
