"""Racing over instances, as in SMAC (Hutter 2011): a challenger meets the incumbent after 1, 2, 4... of the same ones.

Departures:
- SMAC drops a challenger as soon as its mean is worse. Here it must trail by more than the noise of the paired
  differences explains, so that one unlucky instance does not cost a better setting.
- The instances come in their declared order and the incumbent has run them all, so every result is comparable.
- With several objectives each trial on the front is an incumbent, and a challenger must trail one in all of them.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from halvard.api.base import Number
from halvard.api.spec import StudySpec
from halvard.search import pareto
from halvard.search.dimensions import Array
from halvard.search.record import Record
from halvard.search.schedulers.base import Opening, Scheduler

CONFIDENCE = 0.9
MOST_WITNESSES = 8
MOST_RIVALS = 32


class Racing(Scheduler):
    _front: tuple[int, Sequence[Record]] = 0, ()

    @classmethod
    def rungs(cls, spec: StudySpec) -> list[Number]:
        assert spec.instances
        count = len(spec.instances.values)
        return [*(2**power for power in range((count - 1).bit_length())), count]

    def opening(self) -> Opening:
        return Opening(self.full, floor=self.levels[0])

    def objection(self, trial: Record, check: Number) -> str | None:
        goals = self.history.goals
        for rival in self._rivals(trial, check):
            behind, beyond = np.split(self._sure_gaps(trial, rival), [len(goals.objectives)])
            for (name, _, _), excess in zip(goals.limits, beyond + goals.excesses(rival.metrics), strict=True):
                if excess > 0:
                    return f"its mean {name} is heading beyond the limit"
            if not goals.violation(rival.metrics) and (behind >= 0).all() and behind.any():
                return f"it is behind trial {rival.number} by more than the noise"
        return None

    def _rivals(self, trial: Record, check: Number) -> Sequence[Record]:
        history, goals = self.history, self.history.goals
        if history.finished and len(goals.objectives) > 1:
            return self._incumbents()
        if history.finished:
            return [history.records[next(iter(history.finished))]]
        if goals.limits:  # none has kept to them, so this can only show that the challenger will not either
            return [*itertools.islice(history.phases["Succeeded"].values(), 1)]
        # Parallel workers would otherwise all run their first setting on every instance.
        others = (history.records[number] for number in history.rungs[check])
        return [*itertools.islice((other for other in others if other.active and other is not trial), 1)]

    def _incumbents(self) -> Sequence[Record]:
        """Trials are only ever added to the finished, so the same count means the same front."""
        history = self.history
        if self._front[0] != len(history.finished):
            finished = [history.records[number] for number in history.finished]
            losses = np.array([history.goals.losses(other.metrics) for other in finished])
            front = pareto.front(losses)
            self._front = len(finished), [finished[line] for line in front[pareto.spread(losses[front], MOST_RIVALS)]]
        return self._front[1]

    def _sure_gaps(self, trial: Record, rival: Record) -> Array:
        """For each objective and then each limit, the least by which the trial is likely to end up worse."""
        assert self.full
        own = self._differences(trial, rival)
        # One or two instances say little of the noise, so the best of the others lend theirs.
        others = (self.history.records[number] for number in self.history.rungs[2] if number != rival.number)
        witnesses = itertools.islice((other for other in others if other is not trial), MOST_WITNESSES)
        samples = [own, *(self._differences(other, rival) for other in witnesses)]
        if not (freedom := sum(len(sample) - 1 for sample in samples)):
            return np.full(own.shape[1], -math.inf)
        variance = sum(len(sample) * sample.var(axis=0) for sample in samples) / freedom
        # Only the instances still to come can change its mean, so the doubt shrinks to nothing at the last.
        error = np.sqrt(variance * (1 / len(own) - 1 / self.full))
        return np.asarray(own.mean(axis=0) - stdtrit(freedom, CONFIDENCE) * error)

    def _differences(self, trial: Record, rival: Record) -> Array:
        goals, shared = self.history.goals, min(len(trial.instances), len(rival.instances))
        ours, theirs = (
            np.array([goals.losses(metrics) + goals.excesses(metrics) for metrics in each.instances[:shared]])
            for each in (trial, rival)
        )
        return np.asarray(ours - theirs)
