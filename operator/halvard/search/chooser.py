"""Chooses a new trial's setting.

In order: a hand-picked one, the scheduler's, advice, the priors' or a warm start's guess, and then the sampler's.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from halvard.api.base import Params
from halvard.search import convergence
from halvard.search.allowance import Allowance
from halvard.search.history import History
from halvard.search.knowledge import Knowledge
from halvard.search.record import Record
from halvard.search.samplers import Learner
from halvard.search.samplers.base import Request, Sampler
from halvard.search.schedulers.base import Opening, Scheduler
from halvard.search.taste.utility import Taste
from halvard.search.threads import on_one_thread


@dataclass(frozen=True)
class Homework:
    number: int  # the trial that it is for
    opening: Opening
    ideas: Iterable[Params] | None = None
    converged: bool = False
    advice: Params | None = None  # a setting from outside the search, which goes before the ideas
    origin: str | None = None  # who gave it, or why there is none


class Chooser:
    def __init__(
        self, history: History, sampler: Sampler, scheduler: Scheduler, knowledge: Knowledge, allowance: Allowance
    ) -> None:
        self._history, self._sampler, self._scheduler = history, sampler, scheduler
        self._knowledge, self._allowance = knowledge, allowance

    def homework(self, number: int, taste: Taste | None) -> Callable[[], Homework] | None:
        """The slow part of choosing, if it has one."""
        if (opening := self._scheduler.opening()).params:
            return None
        ideas = self._sampler.homework(self._request(number, taste)) if isinstance(self._sampler, Learner) else None
        converged = convergence.homework(self._history.spec, self._history)
        if not (ideas or converged):
            return None
        done = partial(Homework, number, opening)
        return partial(on_one_thread, lambda: done(ideas() if ideas else None, bool(converged and converged())))

    def trial(self, number: int, taste: Taste | None, homework: Homework) -> Record:
        sampler, request, full = self._sampler, self._request(number, taste), self._scheduler.full
        opening, origin = Opening(full, floor=full), None
        if not (params := sampler.first_fit(self._knowledge.picked(request.rng))):
            opening = self._scheduler.opening()
        if not (params := params or opening.params):
            params, origin = sampler.first_fit(filter(None, [homework.advice])), homework.origin
            origin = "The proposal was tried already, or is forbidden." if homework.advice and not params else origin
        if not params:
            ideas = sampler.candidates(request) if homework.ideas is None else homework.ideas
            params = sampler.first_fit(chain(self._knowledge.guesses(request.rng), ideas, sampler.spares(request.rng)))
        assert params is not None
        trial = Record(number, params, opening.resource, opening.resource, opening.floor, opening.bracket)
        trial.parent, trial.origin = opening.parent, origin
        trial.start = trial.inherited
        return trial

    def _request(self, number: int, taste: Taste | None) -> Request:
        spec = self._history.spec
        opening, rng = self._scheduler.opening(), np.random.default_rng([spec.search.seed, number])
        sure = opening.floor or opening.resource or 0
        rung = bisect_left(self._history.levels, sure)
        slowest = self._allowance.seconds / (sure or 1) if spec.budget.duration else None
        progress, before_priors = self._allowance.progress, self._knowledge.given_at()
        return Request(number, rung, progress, slowest, rng, opening.heeds, taste, before_priors)
