"""Asynchronous successive halving (Li 2020): the best one in eta at each rung goes on, and no worker waits.

Under `continue` the others are stopped there. Otherwise all pause, and may be promoted as the rung fills.
"""

from collections.abc import Iterator

from halvard.api.base import Number
from halvard.api.spec import Fidelity
from halvard.search.allowance import Allowance
from halvard.search.history import History
from halvard.search.record import Record
from halvard.search.schedulers import ladder
from halvard.search.schedulers.base import Opening, Scheduler


class ASHA(Scheduler):
    def __init__(self, history: History, allowance: Allowance) -> None:
        super().__init__(history, allowance)
        assert history.fidelity
        self._eta, self._pauses = history.fidelity.eta, history.promotion != "continue"

    @staticmethod
    def ladder(fidelity: Fidelity) -> list[Number]:
        return ladder.up_from_min(fidelity)

    @property
    def checks(self) -> list[Number]:
        return [] if self._pauses else self.levels[:-1]

    def objection(self, trial: Record, check: Number) -> str | None:
        rung = self.history.rungs[check]
        ahead = rung.ahead(trial.number, trial.rungs[check])
        places = max(1, len(rung) // self._eta)
        return None if ahead < places else f"it came {ahead + 1} of {len(rung)}, and the best {places} go on"

    def opening(self) -> Opening:
        return Opening(self.levels[0]) if self._pauses else Opening(self.full, floor=self.levels[0])

    def promotions(self, admitting: bool) -> Iterator[Record]:
        for level in reversed(self.levels[:-1]):
            yield from self.history.paused(level, places=len(self.history.rungs[level]) // self._eta)
