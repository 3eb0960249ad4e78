"""The scheduler that trains every trial in full, and what the others may decide differently."""

from collections.abc import Iterable
from dataclasses import dataclass

from halvard.api.base import Number
from halvard.api.spec import Fidelity
from halvard.search.allowance import Allowance
from halvard.search.history import History
from halvard.search.record import Record
from halvard.search.schedulers import ladder


@dataclass(frozen=True)
class Opening:
    resource: Number | None
    bracket: int | None = None
    floor: Number | None = None  # in a run that may be stopped, the first step at which it is compared


class Scheduler:
    """`admitting` tells a scheduler whether the budget and the space still allow new trials."""

    def __init__(self, history: History, allowance: Allowance) -> None:
        self.history, self.allowance, self.levels = history, allowance, history.levels
        self.full = self.levels[-1] if self.levels else None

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

    def above(self, resource: Number | None) -> Number | None:
        return next((level for level in self.levels if level > (resource or 0)), self.full)
