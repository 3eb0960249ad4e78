"""What the search knows of one trial, and how that is kept in a Trial resource."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Self

from halvard.api.base import Number, Params
from halvard.api.cause import Cause
from halvard.api.trial import Curve, Parent, Phase, Rung, Trial, TrialSpec, TrialStatus
from halvard.search.goals import Metrics

CURVE_POINTS = 100


@dataclass
class ThinnedCurve:
    """Evenly spaced points, which always include the first and the latest."""

    steps: list[Number] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    gap: float = 0

    def add(self, step: Number, value: float) -> None:
        """A step that comes again, as in a rerun, replaces itself and all after it."""
        keep = bisect_left(self.steps, step)
        if keep >= 2 and self.steps[keep - 1] - self.steps[keep - 2] < self.gap:
            keep -= 1
        self.steps[keep:], self.values[keep:] = [step], [value]
        if len(self.steps) > CURVE_POINTS:
            points = list(zip(self.steps, self.values, strict=True))
            self.gap = 2 * (step - self.steps[0]) / CURVE_POINTS
            self.steps, self.values = [], []
            for point in points:
                self.add(*point)


@dataclass(eq=False)
class Record:
    number: int
    params: Params
    opening: Number | None  # the resource of its first run
    target: Number | None  # the resource of its latest run
    floor: Number | None = None
    bracket: int | None = None
    parent: Parent | None = None
    origin: str | None = None
    phase: Phase = "Running"
    cause: Cause | None = None
    attempt: int = 1
    seconds: float = 0
    joules: float = 0
    energy_source: str | None = None
    start: int = 0  # where it was last paused, if it resumes
    resource: Number | None = None
    metrics: Metrics = field(default_factory=dict)
    rungs: dict[Number, Metrics] = field(default_factory=dict)
    instances: list[Metrics] = field(default_factory=list)
    curve: ThinnedCurve = field(default_factory=ThinnedCurve)
    # The rest is not stored: a restarted operator hears a run's reports again.
    verdict: Cause | None = None  # why it has been told to stop
    reported: bool = False  # has it given the objective in this run?
    stepped: bool = False  # has it given a step in this run?
    cleared: Number = 0  # the last step at which it was let through
    latest: Metrics = field(default_factory=dict)  # from the instance that it is running on

    @property
    def active(self) -> bool:
        return self.phase in ("Pending", "Running")

    @property
    def rerun(self) -> bool:
        """Whether its present run is a repeat of one that was lost."""
        return self.active and self.cause is not None

    @property
    def inherited(self) -> int:
        """The steps that others trained for it."""
        return self.parent.step if self.parent else 0

    def spec(self) -> TrialSpec:
        return TrialSpec(
            number=self.number,
            params=self.params,
            resource=self.opening,
            floor=self.floor,
            bracket=self.bracket,
            parent=self.parent,
            origin=self.origin,
        )

    def status(self) -> TrialStatus:
        rounded = [float(f"{value:.6g}") for value in self.curve.values]
        return TrialStatus(
            phase=self.phase,
            reason=self.cause.reason if self.cause else None,
            message=self.cause.message if self.cause else None,
            metrics=self.metrics,
            resource=self.resource,
            start=self.start or None,
            target=self.target,
            attempt=self.attempt,
            seconds=round(self.seconds, 3),
            joules=round(self.joules, 6),
            energy_source=self.energy_source,
            rungs=[Rung(resource=level, metrics=metrics) for level, metrics in self.rungs.items()],
            instances=self.instances or None,
            curve=Curve(steps=self.curve.steps, values=rounded) if rounded else None,
        )

    @classmethod
    def of(cls, trial: Trial, params: Params) -> Self:
        status, curve = trial.status, trial.status.curve or Curve()
        return cls(
            number=trial.spec.number,
            params=params,
            opening=trial.spec.resource,
            target=status.target or trial.spec.resource,
            floor=trial.spec.floor,
            bracket=trial.spec.bracket,
            parent=trial.spec.parent,
            origin=trial.spec.origin,
            seconds=status.seconds,
            joules=status.joules,
            energy_source=status.energy_source,
            phase=status.phase,
            cause=Cause(status.reason, status.message or "") if status.reason else None,
            attempt=status.attempt,
            start=status.start or (trial.spec.parent.step if trial.spec.parent else 0),
            resource=status.resource,
            # Until a step is over, a stored trial's metrics are only a glimpse of it.
            metrics={} if status.phase == "Running" and not curve.steps else dict(status.metrics),
            rungs={rung.resource: dict(rung.metrics) for rung in status.rungs},
            instances=[*map(dict, status.instances or [])],
            curve=ThinnedCurve(list(curve.steps), list(curve.values)),
            cleared=status.resource or 0,
        )
