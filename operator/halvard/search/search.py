"""Ask for a job, report its progress, and say when it has ended."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from halvard.api.base import Number, Params
from halvard.api.cause import Cause
from halvard.api.spec import StudySpec
from halvard.api.study import Best
from halvard.api.trial import Trial
from halvard.api.validation import parse_spec
from halvard.search import auto, endings, standings
from halvard.search.allowance import Allowance
from halvard.search.chooser import Chooser, Homework
from halvard.search.endings import Ending
from halvard.search.goals import Goals
from halvard.search.history import History
from halvard.search.instances import InstanceRuns
from halvard.search.job import Job
from halvard.search.knowledge import Knowledge
from halvard.search.past import with_written
from halvard.search.planner import Planner
from halvard.search.ranking import Ranking
from halvard.search.record import Record
from halvard.search.runs import Runs
from halvard.search.samplers import SAMPLERS
from halvard.search.schedulers import SCHEDULERS
from halvard.search.taste import learn
from halvard.search.taste.rungs import GuidedRanking


class Search:
    """The decisions of one study.

    `trials` and `next_trial` carry on from where an earlier Search left off. `past` is for a warm start: it holds each
    earlier study's settings, best first. `earlier` trials of other revisions count towards the limit for one study.
    """

    def __init__(
        self,
        spec: StudySpec | Mapping[str, Any],
        trials: Iterable[Trial] = (),
        next_trial: int = 0,
        past: Sequence[Sequence[Params]] | None = None,
        earlier: int = 0,
    ) -> None:
        self.spec = spec = spec if isinstance(spec, StudySpec) else parse_spec(spec)
        past = with_written(spec, past)
        self.choice = auto.choose(spec)
        scheduler = SCHEDULERS[self.choice.scheduler]
        self.taste = learn(spec)
        self.history = History(spec, scheduler.rungs(spec), self._ranking)
        self.next_trial = max(next_trial, self.history.restore(trials, earlier))
        self._allowance, self._knowledge = Allowance(self.history, spec.budget), Knowledge(spec, self.history, past)
        self.scheduler = scheduler(self.history, self._allowance)
        self._sampler = SAMPLERS[self.choice.sampler](self.history, spec.search, self._knowledge)
        self._planner = Planner(self.history, self._sampler, self.scheduler)
        self._chooser = Chooser(self.history, self._sampler, self.scheduler, self._knowledge, self._allowance)
        self._runs = (InstanceRuns if spec.instances else Runs)(self.history, self.scheduler)
        self._drop_losers()  # that a trial was replaced may not have been stored

    def homework(self) -> Callable[[], Homework] | None:
        """The slow part of the next `ask`, if it has one. It may run in another thread while reports arrive."""
        moves = [] if self.halted else self._planner.moves(1)
        return self._chooser.homework(self.next_trial, self.taste) if moves and moves[0].trial is None else None

    def suits(self, homework: Homework) -> bool:
        """Whether it was done for the kind of trial that would now come next."""
        return (homework.number, homework.opening) == (self.next_trial, self.scheduler.opening())

    def ask(self, homework: Homework | None = None) -> Job | None:
        """The next run, or None if nothing can start now."""
        if self.halted or not (moves := self._planner.moves(1)):
            return None
        if trial := moves[0].trial:
            self._runs.start(trial, moves[0].resource)
        else:
            if not homework:
                work = self._chooser.homework(self.next_trial, self.taste)
                homework = work() if work else Homework(self.next_trial, self.scheduler.opening())
            if homework.converged:
                self._planner.converged = True
                self._settle()
                return self.ask()
            trial = self._chooser.trial(self.next_trial, self.taste, homework)
            self.history.add(trial)
            self.next_trial += 1
            self._drop_losers()
        return self._runs.job(trial)

    def job(self, trial: int) -> Job:
        """The run that this trial is on, as `ask` gave it."""
        return self._runs.job(self._running(trial))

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

    def charge(self, trial: int, seconds: float, joules: float = 0) -> None:
        """Says what a run has taken, before it is ended. Under `budget.duration`, quick settings are preferred."""
        record = self._running(trial)
        with self.history.editing(record):
            record.seconds += seconds
        if joules:
            self.history.charge_energy(record, joules, "estimate")

    def update(self, spec: StudySpec | None = None, *, elapsed: float = 0, hurry: bool = False) -> None:
        """Takes an edited spec, and the seconds of `budget.duration` that are gone."""
        if spec and spec is not self.spec:
            if spec.preferences != self.spec.preferences:
                self.taste = learn(spec)
            self._planner.converged &= spec.budget.until_converged == self.spec.budget.until_converged
            self.spec, self._allowance.budget, self._knowledge.hand_picked = spec, spec.budget, spec.hand_picked or []
            self.history.spec = spec
        self._allowance.elapsed, self._allowance.hurrying = elapsed, hurry
        self._settle()

    def openings(self, limit: int) -> int:
        """About how many runs could start now, up to `limit`. Only `ask` can find that the study has converged."""
        return 0 if self.halted else len(self._planner.moves(limit))

    @property
    def has_leads(self) -> bool:
        """Whether a hand-picked setting, the priors' or a warm start's winner is still to be tried."""
        return self._knowledge.has_picks or any(self._knowledge.guesses(np.random.default_rng(0)))

    @property
    def halted(self) -> Ending | None:
        """An ending that does not wait for the running trials."""
        return endings.abrupt(self.spec, self.history, self._allowance.out_of_time)

    @property
    def ending(self) -> Ending | None:
        if self.history.phases["Running"] or self.openings(1):
            return None
        exhausted = not self._sampler.untried(1)
        ending = endings.final(self.spec, self.history, self.halted, exhausted, self._planner.converged)
        if ending.reason == "BudgetSpent" and not self.spec.task and self._knowledge.has_picks:
            remedy = "Some hand-picked settings were not tried; raise the budget for those."
            return replace(ending, message=f"{ending.message} {remedy}")
        return ending

    @property
    def done(self) -> bool:
        return self.ending is not None

    @property
    def best(self) -> Best | None:
        """The best trial that was trained to the end."""
        return standings.best(self.history, self.scheduler)

    @property
    def front(self) -> list[Best]:
        """The trials that no other beats on every objective, in order of the first. A long front is thinned."""
        return standings.front(self.history)

    @property
    def full_trainings(self) -> float:
        return self.history.spent / self._planner.full

    def _ranking(self, goals: Goals, finished: Ranking) -> Ranking:
        return GuidedRanking(goals, finished, lambda: self.taste) if len(self.spec.objectives) > 1 else Ranking(goals)

    def _running(self, number: int) -> Record:
        if number not in self.history.phases["Running"]:
            raise ValueError(f"trial {number} is not running: ask() starts a run, and finish() or fail() ends it")
        return self.history.records[number]

    def _drop_losers(self) -> None:
        while self.history.phases["Paused"] and (losers := self.scheduler.dropped(lambda: self._planner.room(1) > 0)):
            for trial, why in losers:
                self._runs.end(trial, "Pruned", Cause("Outperformed", why))

    def _settle(self) -> None:
        phases = self.history.phases
        self._drop_losers()
        if (phases["Paused"] or phases["Pending"]) and (ending := self.ending):
            for trial in [*phases["Paused"].values(), *phases["Pending"].values()]:
                self._runs.end(trial, "Pruned", Cause(ending.reason, "It was still waiting when the study ended."))
