"""Asynchronous halving whose first rung rises as the budget goes, for a sampler that learns across rungs.

Short runs find the region, and longer ones tell good settings apart within it, which short ones cannot. Such a sampler
proposes many near neighbours of its best, so few are promoted: the next stage's new trials inherit what they showed.

A large budget can afford a test of the low rungs. Two blind settings are trained in full, and later the one that the
low rungs favour. The low rungs are ignored from then on if that does clearly worse than they did, if the first rung had
all three in the wrong order, or if the next two full trainings do not beat them either.

Under a deadline the first trial is trained in full. It shows how long that takes, and is a result to fall back on.
"""

import itertools
import math
import statistics
from collections.abc import Iterator

from halvard.api.base import Number
from halvard.search.record import Record
from halvard.search.schedulers.asha import ASHA
from halvard.search.schedulers.base import Opening
from halvard.search.table import Heeds

HOPELESS = 0.8  # below its floor, a trial is stopped only if this share of a rung did better
BLIND, FAVOURITE, ORDINARY, BASELINE = range(4)  # brackets: the first two are those of the test
BLIND_TRIALS = (4, 6)  # past those that priors and warm starts choose, and before the model takes over
TESTED_BUDGET = 18  # full trainings
TEST_PROGRESS = 0.2
MARGIN = 0.1  # of the spread. On an easy task all three do well, and noise decides between them
TRIES = 3
STARTERS = 10
TIMED_PART = 0.3  # by the clock, short runs cost more than their steps, and good settings more than most


class Adaptive(ASHA):
    def opening(self) -> Opening:
        bracket = self._bracket()
        level = self.levels[-1] if bracket != ORDINARY or self.misled else self._stage()
        heeds: Heeds = "low" if bracket == FAVOURITE else "last" if self.misled else "all"
        return Opening(level if self._pauses else self.full, bracket, floor=level, heeds=heeds)

    def objection(self, trial: Record, check: Number) -> str | None:
        rung = self.history.rungs[check]
        ahead = rung.ahead(trial.number, trial.rungs[check])
        if check < (trial.floor or 0):
            needed = trial.bracket != ORDINARY or (trial.floor == self.full and not self.history.finished)
            goes_on = needed or not ahead > HOPELESS * len(rung) >= 3
        else:
            goes_on = ahead < max(1, self._places(check)) and self._has_room(check, trial)
        if goes_on or self.misled:
            return None
        return f"it came {ahead + 1} of {len(rung)}, and only a few go on from there"

    def promotions(self, admitting: bool) -> Iterator[Record]:
        for level in reversed(self.levels[:-1]):
            if self.history.waiting[level] and self._has_room(level):
                yield from self.history.paused(level, self._places(level))

    def _places(self, level: Number) -> int:
        return len(self.history.rungs[level]) // (2 * self._eta)

    def _has_room(self, level: Number, asking: Record | None = None) -> bool:
        above = self.above(level) or level
        others = (trial for trial in self.history.active() if trial is not asking)
        going = sum(level in t.rungs and above not in t.rungs and (t.target or 0) > level for t in others)
        return len(self.history.rungs[above]) + going < self._places(level)

    def _stage(self) -> Number:
        """The low rungs share a part of the budget equally. It is a smaller part of a larger budget."""
        allowance, progress, full = self.allowance, self.allowance.progress, self.levels[-1]
        planned = self.history.spent / full / progress if progress else 0
        part = TIMED_PART if allowance.timed else min(0.75, max(0.4, 2.4 / math.sqrt(max(planned, 1))))
        level = self.levels[min(int(progress / part * (len(self.levels) - 1)), len(self.levels) - 1)]
        if level == full and full < allowance.resource < math.inf:
            # What would be left over after the full trainings is spent before them, while it can still guide them.
            return max((low for low in self.levels[-3:-1] if low <= allowance.resource % full), default=full)
        last_chance = allowance.trials <= 2 or allowance.resource < full + 2 * level
        overdue = allowance.hurrying and progress > 0.4 and not self.history.finished
        return full if last_chance or overdue else level

    def _bracket(self) -> int:
        history, budget = self.history, self.allowance.budget
        if budget.duration and not history:
            return BASELINE
        # A budget of trials goes about half as far as one of full trainings.
        size = min(budget.full_trainings or math.inf, (budget.trials or math.inf) / 2)
        # With a second objective or a constraint, a blind setting may do better by ignoring it.
        if len(history) in BLIND_TRIALS and TESTED_BUDGET <= size < math.inf and len(history.goals.names) == 1:
            return BLIND
        due = BLIND in history.brackets and FAVOURITE not in history.brackets
        return FAVOURITE if due and self.allowance.progress >= TEST_PROGRESS else ORDINARY

    @property
    def misled(self) -> bool:
        brackets, loss, first = self.history.brackets, self.history.goals.loss, self.levels[0]
        blind, favourite = ([t for t in brackets.get(key, []) if t.phase == "Succeeded"] for key in (BLIND, FAVOURITE))
        if not (blind and favourite):
            return False
        by_result = sorted(blind + favourite, key=lambda trial: loss(trial.metrics))
        early = [loss(trial.rungs[first]) for trial in by_result if first in trial.rungs]
        reversed_order = len(early) > len(BLIND_TRIALS) and all(a > b for a, b in itertools.pairwise(early))
        behind = loss(favourite[0].metrics) - statistics.fmean(loss(trial.metrics) for trial in blind)
        chosen = (trial for trial in self.history.phases["Succeeded"].values() if trial.bracket != BLIND)
        tries = [loss(trial.metrics) for trial in itertools.islice(chosen, TRIES)]
        short = min(tries) - min(loss(trial.metrics) for trial in blind) if len(tries) == TRIES else 0
        # The best of several tries is less a matter of luck than one.
        return reversed_order or max(behind, TRIES * short) > MARGIN * self._spread()

    def _spread(self) -> float:
        """From the best to the median of the first trials, at the first rung."""
        history, first = self.history, self.levels[0]
        starters = itertools.islice(history.records.values(), STARTERS)
        losses = [history.goals.loss(trial.rungs[first]) for trial in starters if first in trial.rungs] or [0]
        return statistics.median(losses) - min(losses)
