"""What a run's reports and its end mean for its trial."""

import math
from bisect import bisect_right
from collections.abc import Mapping

from halvard.api.base import Number
from halvard.api.cause import Cause
from halvard.api.limits import LONGEST_METRIC, MOST_METRICS
from halvard.api.trial import Phase
from halvard.search.goals import Metrics
from halvard.search.history import History
from halvard.search.job import Job
from halvard.search.record import Record
from halvard.search.schedulers import Scheduler

DIVERGED = "Diverged"


class Runs:
    def __init__(self, history: History, scheduler: Scheduler) -> None:
        self._history, self._scheduler = history, scheduler
        self._goals, self._metric = history.goals, history.goals.first.metric
        self._left_out: dict[int, str] = {}  # a metric that did not fit, by running trial

    def job(self, trial: Record) -> Job:
        """Its present run."""
        parent = trial.parent.trial if trial.parent and trial.start == trial.inherited else None
        return Job(trial.number, dict(trial.params), trial.start, trial.target, parent=parent)

    def start(self, trial: Record, resource: Number | None) -> None:
        with self._history.editing(trial):
            if trial.phase == "Paused":
                trial.cause = None
                if self._history.promotion == "restart":
                    trial.metrics, trial.resource = {}, None
                else:
                    trial.start = int(trial.target or 0)
            trial.phase, trial.target, trial.verdict, trial.stepped = "Running", resource, None, False
            # A rerun may find that its work is done. Any earlier result would be a stale one.
            trial.reported = resource is not None and resource == trial.resource and self._metric in trial.metrics

    def report(self, trial: Record, step: Number | None, metrics: Mapping[str, float]) -> None:
        values = {name: float(value) for name, value in metrics.items()}
        value, judged_to = values.get(self._metric), trial.curve.steps[-1] if trial.curve.steps else 0
        if divergence := self._divergence(values, step):
            trial.verdict = divergence
            return
        with self._history.editing(trial):
            trial.reported |= value is not None
            if left_out := self._keep(trial.metrics, values):
                self._left_out.setdefault(trial.number, left_out[0])
            if step is not None:
                trial.resource, trial.stepped = step, True
            if value is not None and step is not None:
                trial.curve.add(step, value)
            # Another objective may be reported on its own, after the first and in the same step.
            if trial.curve.steps[-1:] == [step] and trial.reported and self._history.promotion != "restart":
                self._reach_rungs(trial, judged_to, trial.curve.steps[-1])
        if value is not None and step is not None:
            self._judge(trial, judged_to, step)

    def finish(self, trial: Record, unprompted: bool) -> None:
        if trial.verdict and (trial.verdict.reason == DIVERGED or not unprompted):
            self.end(trial, "Failed" if trial.verdict.reason == DIVERGED else "Pruned", trial.verdict)
        elif missing := self._missing(trial):
            given = self._given(trial)
            seen = f"It gave {', '.join(sorted(given))}" if given else "It gave no metric at all"
            self.end(trial, "Failed", Cause("MissingMetric", f"The trial ended without giving {missing}. {seen}."))
        else:
            self._accept(trial)

    def end(self, trial: Record, phase: Phase, cause: Cause) -> None:
        with self._history.editing(trial):
            trial.phase, trial.cause, trial.verdict = phase, cause, None
        self._left_out.pop(trial.number, None)

    def repeat(self, trial: Record, cause: Cause) -> None:
        with self._history.editing(trial):
            trial.phase, trial.cause, trial.verdict = "Pending", cause, None
            trial.attempt += 1

    def _accept(self, trial: Record) -> None:
        with self._history.editing(trial):
            trial.phase, trial.cause, trial.verdict = self._arrive(trial), None, None
            if (name := self._left_out.pop(trial.number, None)) is not None and trial.phase == "Succeeded":
                limit = f"a trial keeps {MOST_METRICS} metrics, with names of up to {LONGEST_METRIC} bytes"
                trial.cause = Cause("MetricsLeftOut", f"Some are missing, such as {name:.{LONGEST_METRIC}}: {limit}.")

    def _given(self, trial: Record) -> Metrics:
        return trial.metrics

    def _divergence(self, values: Metrics, step: Number | None) -> Cause | None:
        name = next((name for name in self._goals.names if not math.isfinite(values.get(name, 0))), None)
        return Cause(DIVERGED, f"{name} was {values[name]}{self._at(step)}.") if name else None

    def _missing(self, trial: Record) -> str | None:
        """The other objectives and the constrained metrics may wait until the end of a full training."""
        if not trial.reported:
            return self._metric
        lacking = (name for name in self._goals.names if name not in trial.metrics)
        return next(lacking, None) if trial.target == self._scheduler.full or self._converged(trial) else None

    def _keep(self, kept: Metrics, values: Metrics) -> list[str]:
        """Returns the names that are beyond the limits."""
        goals, scored, left_out = self._goals, self._metric in values, []
        keeps_best = scored and goals.first.aggregate == "best" and self._metric in kept
        stands = keeps_best and goals.loss(kept) < goals.loss(values)
        for name, value in values.items():
            if stands and name in kept:
                continue
            if not math.isfinite(value):
                kept.pop(name, None)
            elif name in kept or name in goals.names or _fits(name, kept):
                kept[name] = value
            else:
                left_out.append(name)
        return left_out

    def _reach_rungs(self, trial: Record, previous: Number, step: Number) -> None:
        """A rung takes the first step at or past it, and that step's last value."""
        for level in self._scheduler.levels:
            if level == step == previous or (trial.inherited < level <= step and level not in trial.rungs):
                trial.rungs[level] = self._goals.tracked(trial.metrics)

    def _judge(self, trial: Record, previous: Number, step: Number) -> None:
        checks, full = self._scheduler.checks, self._scheduler.full
        if full is not None and step >= full:
            if trial.verdict and trial.verdict.reason != DIVERGED:
                trial.verdict = None  # it finished before the verdict reached it, so its result is a full one
            return
        passed = bisect_right(checks, step)
        # A rerun is not judged again where it has already been let through.
        if trial.verdict or not passed or checks[passed - 1] <= max(previous, trial.cleared):
            return
        if trial.floor == full and trial.bracket is None:  # hand-picked
            return
        if objection := self._scheduler.objection(trial, checks[passed - 1]):
            trial.verdict = Cause("Outperformed", f"Stopped{self._at(step)}: {objection}.")
        else:
            trial.cleared = step

    def _arrive(self, trial: Record) -> Phase:
        target = trial.target
        if target is None or self._converged(trial):
            return "Succeeded"
        score = trial.metrics[self._metric]
        if not trial.stepped:
            trial.resource = target
            trial.curve.add(target, score)
        trial.rungs[target] = self._goals.tracked(trial.metrics)
        return "Succeeded" if target == self._scheduler.full else "Paused"

    def _converged(self, trial: Record) -> bool:
        """Whether it has ended short of its resource, unless it is one that starts afresh each time."""
        target = trial.target
        if target is None or not trial.stepped or self._history.promotion == "restart":
            return False
        # A program that reports every ten steps, or counts from 0, gets to a rung without saying so.
        before, last = [0, trial.inherited, *trial.curve.steps][-2:]
        slack = 0 if target == self._scheduler.full else max(1, last - before)
        return (trial.resource or 0) + slack < target

    def _at(self, step: Number | None) -> str:
        fidelity = self._history.fidelity
        return "" if step is None else f" at {fidelity.name if fidelity else 'step'} {step}"


def _fits(name: str, kept: Metrics) -> bool:
    return len(kept) < MOST_METRICS and len(name.encode(errors="replace")) <= LONGEST_METRIC
