"""What a study asks for."""

from typing import Literal

from pydantic import Field

from halvard.api.base import Model, Number
from halvard.api.parameters import Parameter
from halvard.api.template import TrialTemplate

Promotion = Literal["continue", "resume", "restart"]
WAITING_SCHEDULERS = ("halving", "hyperband")


class Objective(Model):
    """A metric to improve."""

    metric: str
    """Its name, as the trial prints or reports it."""
    direction: Literal["minimize", "maximize"]
    """Which way is better."""
    goal: float | None = None
    """The study ends once a finished trial is at least this good."""
    aggregate: Literal["last", "best"] = "last"
    """Whether a trial's score is its last value or its best."""


class Fidelity(Model):
    """A resource that can be cut short, such as epochs, so that poor trials stop early."""

    name: str
    """What a command calls it, both in `$(name)` and in its output."""
    min: Number = 1
    """The least on which a trial is judged."""
    max: Number
    """A full training."""
    promotion: Promotion | None = None
    """How a trial gets more. `continue` (the default): it runs towards `max` and may be stopped. `resume`: it is
    paused, and later restores its checkpoint. `restart` (the default for schedulers that make trials wait, and for
    fractions): it runs again from nothing."""
    eta: int = 3
    """One trial in `eta` goes on from each rung, with `eta` times the resource."""
    count_reports: bool = False
    """Count each report of the objective as one step, for a program that prints no step."""

    @property
    def fractional(self) -> bool:
        return self.min != int(self.min) or self.max != int(self.max)


class SearchSettings(Model):
    """How settings are chosen and trials stopped."""

    sampler: Literal["auto", "random", "sobol", "grid", "tpe"] = "auto"
    """What chooses the settings."""
    scheduler: Literal["auto", "none", "median", "asha", "halving", "hyperband"] = "auto"
    """What decides how far each trial runs."""
    seed: int = 0
    """All randomness comes from this and the trial's number."""


class Budget(Model):
    """When to stop. The first limit reached stops new trials."""

    trials: int | None = None
    """How many trials to start, pruned and failed ones included."""
    full_trainings: Number | None = None
    """How much resource to spend, in units of `fidelity.max`."""
    duration: str | None = None
    """How long to run, such as `2h`. Trials still running then are stopped. Time spent suspended does not count."""
    failed_trials: int | None = None
    """The study fails when this many trials have. Unset, it fails after five failures with no success."""


class Storage(Model):
    """A volume for checkpoints, logs and models."""

    claim_name: str
    """A PersistentVolumeClaim in the study's namespace."""


class StudySpec(Model):
    """What to try, and what counts as better."""

    objectives: list[Objective]
    """What to improve."""
    parameters: list[Parameter]
    """The search space."""
    fidelity: Fidelity | None = None
    search: SearchSettings = Field(default_factory=SearchSettings)
    budget: Budget
    parallelism: int = 1
    """How many trials run at once."""
    suspend: bool = False
    """Stop the running trials and free their pods. They run again once this is false."""
    storage: Storage | None = None
    trial: TrialTemplate | None = None

    @property
    def promotion(self) -> Promotion:
        if self.fidelity is None:
            return "continue"
        must_wait = self.search.scheduler in WAITING_SCHEDULERS or self.fidelity.fractional
        return self.fidelity.promotion or ("restart" if must_wait else "continue")
