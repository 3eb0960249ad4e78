"""Runs in a study with instances: one for each instance in turn, which count as the trial's steps."""

import statistics
from collections.abc import Mapping

from halvard.api.base import Number
from halvard.api.cause import Cause
from halvard.search.goals import Metrics
from halvard.search.job import Job
from halvard.search.record import Record
from halvard.search.runs import Runs


class InstanceRuns(Runs):
    """Between two instances a trial is Pending, so it goes on before any new one starts."""

    def job(self, trial: Record) -> Job:
        instances, place = self._history.spec.instances, len(trial.instances)
        assert instances
        return Job(trial.number, trial.params | {instances.name: instances.values[place]}, 0, None, instance=place)

    def start(self, trial: Record, resource: Number | None) -> None:
        super().start(trial, resource)
        trial.start, trial.latest = len(trial.instances), {}

    def report(self, trial: Record, step: Number | None, metrics: Mapping[str, float]) -> None:
        values = {name: float(value) for name, value in metrics.items()}
        if divergence := self._divergence(values, step):
            trial.verdict = divergence
        else:
            self._keep(trial.latest, values)

    def _given(self, trial: Record) -> Metrics:
        return trial.latest

    def _missing(self, trial: Record) -> str | None:
        return next((name for name in self._goals.names if name not in trial.latest), None)

    def _accept(self, trial: Record) -> None:
        with self._history.editing(trial):
            self._average(trial)
            count = trial.resource = len(trial.instances)
            trial.curve.add(count, trial.metrics[self._metric])
            if count in self._scheduler.levels:
                trial.rungs[count] = self._goals.tracked(trial.metrics)
            trial.phase = "Succeeded" if count == self._scheduler.full else "Pending"
            trial.cause = trial.verdict = None
        judged = count in self._scheduler.levels[:-1] and trial.floor != self._scheduler.full
        if judged and (objection := self._scheduler.objection(trial, count)):
            message = f"Stopped after {count} of {self._scheduler.full} instances: {objection}."
            self.end(trial, "Pruned", Cause("Outperformed", message))

    def _average(self, trial: Record) -> None:
        """A metric that some instance did not give has no mean."""
        latest, before = trial.latest, trial.metrics if trial.instances else trial.latest
        trial.instances.append(self._goals.tracked(latest))
        count = len(trial.instances)
        trial.metrics = {name: mean + (latest[name] - mean) / count for name, mean in before.items() if name in latest}
        trial.metrics |= {name: statistics.mean(each[name] for each in trial.instances) for name in self._goals.names}
        trial.latest = {}
