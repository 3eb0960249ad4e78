"""The Study resource and its status, whose size does not grow with the number of trials."""

from typing import Literal

from pydantic import Field

from halvard.api.base import Metadata, Model, Params
from halvard.api.energy import EnergyStatus
from halvard.api.rules import Rule
from halvard.api.spec import StudySpec
from halvard.api.tasks import TaskStatus

StudyPhase = Literal["Pending", "Running", "Suspended", "Succeeded", "Failed"]


class Condition(Model):
    """One aspect of the study's state."""

    type: str
    """`Ready`, `Complete`, `Failed`, `Stalled`, `Suspended`, `Waiting` or `Pruning`."""
    status: Literal["True", "False"]
    """Whether it holds."""
    reason: str
    """Why, in one word."""
    message: str = ""
    """Why, and what to do about it."""
    last_transition_time: str
    """When `status` last changed."""
    observed_generation: int | None = None
    """The generation of the spec that it describes."""


class TrialCounts(Model):
    """How many trials are in each phase."""

    pending: int = 0
    """Waiting for a worker."""
    running: int = 0
    """Training now."""
    paused: int = 0
    """Waiting at a rung."""
    succeeded: int = 0
    """Trained to the end."""
    pruned: int = 0
    """Stopped early."""
    failed: int = 0
    """Crashed, diverged, timed out or gave no metric."""


class Stage(Model):
    """A part of the winner's training, which lasts until the next begins."""

    step: int
    """The step at which it began."""
    trial: int
    """The trial that trained it."""
    params: Params
    """The settings that held."""


class Best(Model):
    """The best trial that was trained to the end."""

    trial: int
    """Its number."""
    params: Params
    """Its settings."""
    metrics: dict[str, float]
    """Its results."""
    score: float | None = None
    """Its value of the first objective."""
    schedule: list[Stage] | None = None
    """Under `pbt`, the settings that trained its model, in at most 50 stages."""


class StudyStatus(Model):
    """How the study is going."""

    phase: StudyPhase = "Pending"
    """The state in one word; `conditions` give the reasons."""
    observed_generation: int = -1
    """The generation of the spec that the operator has acted on."""
    conditions: list[Condition] = Field(default_factory=list)
    """The study's state, for people and for tools."""
    sampler: str | None = None
    """The sampler in use."""
    scheduler: str | None = None
    """The scheduler in use."""
    strategy: str | None = None
    """What `auto` chose, and why."""
    revision: int = 1
    """Goes up with each new program. The counts, results and spending here are this revision's alone."""
    trials: TrialCounts = Field(default_factory=TrialCounts)
    set_aside: int | None = None
    """How many of those trials no longer fit the edited spec. They count against the budget, and for nothing else."""
    best: Best | None = None
    front: list[Best] | None = None
    """With several objectives, the trials that no other beats on all of them: at most 32, spread along the front."""
    task: TaskStatus | None = None
    next_trial: int = 0
    """The number that the next new trial gets."""
    full_trainings: float = 0
    """The resource spent, in units of `fidelity.max`."""
    energy: EnergyStatus | None = None
    active_seconds: float = 0
    """How long the study has run, which `budget.duration` limits."""
    previous_seconds: float | None = None
    """The same for the revision before, in case the edit is undone."""

    def seconds_spent(self, revision: int) -> float:
        if revision == self.revision:
            return self.active_seconds
        return 0 if revision > self.revision else self.previous_seconds or 0


class Study(Model):
    """A search for the settings that give the best model."""

    api_version: Literal["halvard.dev/v1alpha1"] = "halvard.dev/v1alpha1"
    kind: Literal["Study"] = "Study"
    metadata: Metadata
    spec: StudySpec
    status: StudyStatus = Field(default_factory=StudyStatus)

    rules = (
        # Not a required field, since the library searches without one.
        Rule(
            "spec.trial",
            "is required; give the command or function that each trial runs",
            "has(self.spec.trial) || has(self.spec.task)",
            lambda study: study.spec.trial is not None,
        ),
        Rule(
            "spec.storage",
            "is required on a cluster for a task; name a claim that holds the data, and will hold the model",
            "!has(self.spec.task) || has(self.spec.storage)",
            lambda study: not study.spec.task or study.spec.storage,
            cluster_only=True,
        ),
        Rule(
            "spec.warmStart",
            "names this study itself; name an earlier one, or give this one a new name",
            "!has(self.spec.warmStart) || self.spec.warmStart.all(w, !has(w.study) || w.study != self.metadata.name)",
            lambda study: all(source.study != study.metadata.name for source in study.spec.warm_start or []),
        ),
    )
