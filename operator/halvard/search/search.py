"""Ask for a job, report its progress, and say when it has ended."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from halvard.api.base import Number, Params
from halvard.api.cause import Cause
from halvard.api.spec import StudySpec
from halvard.api.study import Best
from halvard.api.trial import Trial
from halvard.api.validation import parse_spec
from halvard.search import auto, endings
from halvard.search.endings import Ending
from halvard.search.history import History
from halvard.search.planner import Planner
from halvard.search.record import Record
from halvard.search.runs import Runs
from halvard.search.samplers import SAMPLERS, Learner
from halvard.search.schedulers import SCHEDULERS


@dataclass(frozen=True)
class Job:
    """One run: train with `params` from step `start` to `resource`, which is None in a study with no fidelity."""

    trial: int
    params: Params
    start: int
    resource: Number | None


class Search:
    """The decisions of one study. `trials` and `next_trial` carry on from where an earlier Search left off."""

    def __init__(self, spec: StudySpec | Mapping[str, Any], trials: Iterable[Trial] = (), next_trial: int = 0) -> None:
        self.spec = spec if isinstance(spec, StudySpec) else parse_spec(spec)
        self.choice = auto.choose(self.spec)
        scheduler, fidelity = SCHEDULERS[self.choice.scheduler], self.spec.fidelity
        self.history = History(self.spec, scheduler.ladder(fidelity) if fidelity else [])
        for trial in sorted(trials, key=lambda trial: trial.spec.number):
            self.history.add(Record.of(trial, self.history.space.cast(trial.spec.params)))
        self.history.changed.clear()
        self.next_trial = max(next_trial, max(self.history.records, default=-1) + 1)
        self.scheduler = scheduler(self.history)
        self._sampler = SAMPLERS[self.choice.sampler](self.history, self.spec.search.seed)
        self._planner = Planner(self.history, self._sampler, self.scheduler, self.spec.budget)
        self._runs = Runs(self.history, self.scheduler)
        self._out_of_time = False

    def homework(self) -> Callable[[], Iterable[Params]] | None:
        """The slow part of the next `ask`, if it has one. It may run in another thread while reports arrive."""
        if not isinstance(self._sampler, Learner) or self.halted:
            return None
        moves = self._planner.moves(1)
        return self._sampler.homework(self.next_trial) if moves and moves[0].trial is None else None

    def ask(self, ideas: Iterable[Params] | None = None) -> Job | None:
        """The next run, or None if nothing can start now. `ideas` is the result of `homework`."""
        if self.halted or not (moves := self._planner.moves(1)):
            return None
        trial, resource = moves[0].trial, moves[0].resource
        if trial is None:
            params, bracket = self._sampler.suggest(self.next_trial, ideas), self.scheduler.opening().bracket
            trial = Record(self.next_trial, params, opening=resource, target=resource, bracket=bracket)
            self.history.add(trial)
            self.next_trial += 1
        else:
            self._runs.start(trial, resource)
        return Job(trial.number, dict(trial.params), trial.start, resource)

    def report(self, trial: int, step: Number | None, metrics: Mapping[str, float]) -> bool:
        """Records progress. False: stop running this trial now, since it is pruned, paused or has diverged."""
        record = self._running(trial)
        self._runs.report(record, step, metrics)
        if step is not None and record.target is not None and step >= record.target:
            return record.target == self.scheduler.full and record.verdict is None
        record.verdict = record.verdict or self.halted
        return record.verdict is None

    def finish(self, trial: int, *, unprompted: bool = False) -> None:
        """This run has ended: it reached its resource, converged before that, or was told to stop.

        `unprompted` says that it came to its own end, before any word to stop had reached it.
        """
        self._runs.finish(self._running(trial), unprompted)
        self._settle()

    def fail(self, trial: int, why: str, reason: str = "Crashed") -> None:
        """This run has failed, and its settings are to blame."""
        self._runs.end(self._running(trial), "Failed", Cause(reason, str(why)))
        self._settle()

    def prune(self, trial: int, cause: Cause) -> None:
        """This run was cut short from outside, and will not be repeated."""
        self._runs.end(self._running(trial), "Pruned", cause)
        self._settle()

    def repeat(self, trial: int, cause: Cause) -> None:
        """This run was lost through no fault of its own. `ask` offers it again, at no cost to the budget."""
        self._runs.repeat(self._running(trial), cause)
        self._settle()

    def update(self, spec: StudySpec, *, hurry: bool = False, out_of_time: bool = False) -> None:
        """Takes a new budget or goal, and what the caller's clock says of `budget.duration`."""
        self.spec, self._planner.budget = spec, spec.budget
        self._planner.hurrying, self._out_of_time = hurry, out_of_time
        self._settle()

    def openings(self, limit: int) -> int:
        """About how many runs could start now, up to `limit`. It is 0 exactly when `ask` would give None."""
        return 0 if self.halted else len(self._planner.moves(limit))

    @property
    def halted(self) -> Ending | None:
        """An ending that does not wait for the running trials."""
        return endings.abrupt(self.spec, self.history, self._out_of_time)

    @property
    def ending(self) -> Ending | None:
        if self.history.phases["Running"] or self.openings(1):
            return None
        return endings.final(self.spec, self.history, self.halted, exhausted=not self._sampler.untried(1))

    @property
    def done(self) -> bool:
        return self.ending is not None

    @property
    def best(self) -> Best | None:
        """The best trial that was trained to the end."""
        if not self.history.finished:
            return None
        trial = self.history.records[self.history.finished[0][1]]
        score = trial.metrics[self.history.objective.metric]
        return Best(trial=trial.number, params=trial.params, metrics=trial.metrics, score=score)

    @property
    def full_trainings(self) -> float:
        return self.history.spent / self._planner.full

    def _running(self, number: int) -> Record:
        if number not in self.history.phases["Running"]:
            raise ValueError(f"trial {number} is not running: ask() starts a run, and finish() or fail() ends it")
        return self.history.records[number]

    def _settle(self) -> None:
        phases = self.history.phases
        if phases["Paused"] and self.history.finished:  # until there is a result, a loser may yet stand in
            for trial in list(self.scheduler.losers(admitting=self._planner.room(1) > 0)):
                self._runs.end(trial, "Pruned", Cause("Outperformed", "Others in its bracket did better."))
        if (phases["Paused"] or phases["Pending"]) and (ending := self.ending):
            for trial in [*phases["Paused"].values(), *phases["Pending"].values()]:
                self._runs.end(trial, "Pruned", Cause(ending.reason, "It was still waiting when the study ended."))
