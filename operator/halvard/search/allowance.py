"""How much of the budget is left."""

import math

from halvard.api import limits
from halvard.api.spec import Budget
from halvard.search.history import History
from halvard_trial.duration import seconds


class Allowance:
    def __init__(self, history: History, budget: Budget) -> None:
        self._history, self._budget = history, budget
        self.full = history.levels[-1] if history.levels else 1
        self.elapsed: float = 0  # seconds, by the caller's clock
        self.hurrying = False  # time is short, so the leader skips the rungs that remain

    @property
    def budget(self) -> Budget:
        """With its energy as the full trainings that it would pay for, so that every scheduler plans by it."""
        given = self._budget
        if given.joules is None or not (price := self._joules_a_training()):
            return given
        return given.model_copy(update={"full_trainings": min(given.full_trainings or math.inf, given.joules / price)})

    @budget.setter
    def budget(self, budget: Budget) -> None:
        self._budget = budget

    @property
    def trials(self) -> float:
        return min(self._budget.trials or math.inf, limits.MOST_TRIALS - self._history.earlier) - self._history.started

    @property
    def resource(self) -> float:
        """Each running trial is taken to run to its target, so the budget holds even if none is stopped."""
        if (full_trainings := self.budget.full_trainings) is None:
            return math.inf
        history = self._history
        promised = sum(
            max(0, (trial.target or 1) - trial.inherited - history.cost(trial)) for trial in history.active()
        )
        return full_trainings * self.full - history.spent - promised + 1e-9

    @property
    def seconds(self) -> float:
        return seconds(self._budget.duration) - self.elapsed if self._budget.duration else math.inf

    @property
    def out_of_time(self) -> bool:
        return self.seconds <= 0

    @property
    def timed(self) -> bool:
        """Whether the deadline is the nearest limit."""
        return self.budget.duration is not None and self.elapsed / seconds(self.budget.duration) >= self.progress

    @property
    def progress(self) -> float:
        """From 0 to 1, by whichever limit is nearest."""
        budget = self.budget
        return min(
            1,
            max(
                self._history.started / (budget.trials or math.inf),
                self._history.spent / self.full / (budget.full_trainings or math.inf),
                self.elapsed / (seconds(budget.duration) if budget.duration else math.inf),
            ),
        )

    def _joules_a_training(self) -> float | None:
        """Going by the trials that are not running, as a run's energy is known only at its end."""
        history, active = self._history, self._history.active()
        joules = history.joules - sum(trial.joules for trial in active)
        spent = history.spent - sum(map(history.cost, active))
        return joules / spent * self.full if joules > 1e-9 and len(active) < history.started else None
