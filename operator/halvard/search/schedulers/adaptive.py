"""Asynchronous halving whose first rung rises as the budget goes."""

from collections.abc import Iterator

import numpy as np

from halvard.api.base import Number
from halvard.search.gp.knobs import K
from halvard.search.record import Record
from halvard.search.schedulers import ladder
from halvard.search.schedulers.asha import ASHA
from halvard.search.schedulers.base import Opening

FEWEST_PAIRS = 5
MOST_PAIRS = 40


class Adaptive(ASHA):
    @staticmethod
    def ladder(fidelity):
        return (ladder.down_from_max if K['lad'] else ladder.up_from_min)(fidelity)

    @property
    def checks(self) -> list[Number]:
        return [] if self.history.promotion == "restart" else self.levels[:-1]

    def opening(self) -> Opening:
        progress = self.allowance.progress
        planned = self.history.spent / self.allowance.full / max(progress, 1e-9)
        stage = int((progress / min(0.75, max(0.4, K['top'] / max(planned, 1) ** 0.5))) ** K['pw'] * (len(self.levels) - 1))
        level = next((level for level in self.levels[stage:-1] if self._trusted(level)), self.levels[-1])
        if self.allowance.resource < self.allowance.full + level * (self.history.promotion == "restart") + self.levels[0] and len(self.history):
            level = self.levels[-1]
        return Opening(level if self._pauses else self.full, floor=level)

    def objection(self, trial: Record, check: Number) -> str | None:
        if not self._trusted(check) or (self._pauses and check >= (trial.target or 0)):
            return None
        rung = self.history.rungs[check]
        ahead = rung.ahead(trial.number, trial.rungs[check])
        if check >= (trial.floor or 0):
            return None if ahead < max(1, len(rung) // K['eta']) and (self._has_room(check, trial) or (K['rec'] and not ahead)) else "no"
        return f"it came {ahead + 1} of {len(rung)}" if ahead > K['hopeless'] * len(rung) >= 3 else None

    def promotions(self, admitting: bool) -> Iterator[Record]:
        for level in reversed(self.levels[:-1]):
            rung = self.history.rungs[level]
            if self._has_room(level) and level >= self.opening().floor / K['back']:
                yield from self.history.paused(level, places=max(1, len(rung) // K['eta']))

    def _has_room(self, level, trial=None):
        above = self.above(level)
        going = sum(t is not trial and level in t.rungs and above not in t.rungs and (t.target or 0) > level for t in self.history.active())
        return len(self.history.rungs[level]) * K['share'] >= len(self.history.rungs[above]) + going + 1

    def _trusted(self, level: Number) -> bool:
        history = self.history
        for higher in reversed(self.levels[self.levels.index(level) + 1 :]):
            trials = [history.records[n] for n in history.rungs[higher] if level in history.records[n].rungs][:MOST_PAIRS]
            if len(trials) >= FEWEST_PAIRS:
                a, b = (np.array([history.goals.loss(t.rungs[at]) for t in trials]) for at in (level, higher))
                return bool((np.sign(a[:, None] - a) * np.sign(b[:, None] - b)).sum() / (len(a) * (len(a) - 1)) > K['trust'] - 0.3)
        return True
