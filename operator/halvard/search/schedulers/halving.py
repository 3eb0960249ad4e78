"""Successive halving (Jamieson and Talwalkar 2016) and Hyperband (Li 2018).

A bracket's trials wait at each rung until all have reached it. Its width has nothing to do with the parallelism: a
worker with no promotion to run starts on the next bracket. A bracket that the budget cuts short goes on as it is.
"""

from collections.abc import Iterator

from halvard.api.base import Number
from halvard.api.spec import Fidelity
from halvard.search.allowance import Allowance
from halvard.search.history import History
from halvard.search.record import Record
from halvard.search.schedulers import ladder
from halvard.search.schedulers.base import Opening, Scheduler


class Halving(Scheduler):
    def __init__(self, history: History, allowance: Allowance) -> None:
        super().__init__(history, allowance)
        assert history.fidelity
        self._eta = history.fidelity.eta

    @staticmethod
    def ladder(fidelity: Fidelity) -> list[Number]:
        return ladder.down_from_max(fidelity)

    def halvings(self, bracket: int) -> int:
        return len(self.levels) - 1

    def opening(self) -> Opening:
        bracket = next(reversed(self.history.brackets), 0)
        if not self._has_room(bracket):
            bracket += 1
        return Opening(self.levels[-1 - self.halvings(bracket)], bracket)

    def promotions(self, admitting: bool) -> Iterator[Record]:
        return (trial for trial, won in self._verdicts(admitting) if won)

    def losers(self, admitting: bool) -> Iterator[Record]:
        return (trial for trial, won in self._verdicts(admitting) if not won)

    def _has_room(self, bracket: int) -> bool:
        members, halvings = self.history.brackets.get(bracket, []), self.halvings(bracket)
        width = -(-len(self.levels) * self._eta**halvings // (halvings + 1))
        return len(members) < width and not any(t.phase == "Pruned" or t.target != t.opening for t in members)

    def _verdicts(self, admitting: bool) -> Iterator[tuple[Record, bool]]:
        """Each paused trial whose rung is complete, and whether it goes on."""
        brackets = {trial.bracket for trial in self.history.phases["Paused"].values() if trial.bracket is not None}
        for bracket in sorted(brackets):
            if admitting and bracket == self.opening().bracket:
                continue
            entrants = self.history.brackets[bracket]
            for level in self.levels[-1 - self.halvings(bracket) : -1]:
                if any(self._awaited(trial, level) for trial in entrants):
                    break
                ranked = self._ranked(entrants, level)
                places = max(1, len(entrants) // self._eta)
                for place, trial in enumerate(ranked):
                    if trial.phase == "Paused" and trial.target == level:
                        yield trial, place < places
                entrants = ranked[:places]

    def _awaited(self, trial: Record, level: Number) -> bool:
        assert trial.target is not None
        return (trial.active and trial.target <= level) or (trial.phase == "Paused" and trial.target < level)

    def _ranked(self, entrants: list[Record], level: Number) -> list[Record]:
        """A trial that failed on its way to the rung ranks last, so it is not listed."""
        arrived = [t for t in entrants if level in t.rungs and not (t.phase == "Failed" and t.target == level)]
        return sorted(arrived, key=lambda trial: self.history.rungs[level].place(trial.number, trial.rungs[level]))


class Hyperband(Halving):
    """Brackets in turn, from many short trials to a few full ones, in case early results mislead."""

    def halvings(self, bracket: int) -> int:
        return len(self.levels) - 1 - bracket % len(self.levels)
