"""What all samplers share: no setting is tried twice, and randomness comes from the seed and the trial's number."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from halvard.api.base import Params
from halvard.search.dimensions import Array
from halvard.search.history import History
from halvard.search.table import Table

DRAWS = 64


class Sampler(ABC):
    def __init__(self, history: History, seed: int) -> None:
        self._history, self.space, self.seed = history, history.space, seed
        self._uncounted, self._counted = self.settings(), 0

    @abstractmethod
    def candidates(self, number: int, rng: np.random.Generator) -> Iterable[Params]:
        """Settings for this trial, the most wanted first. They may have been tried already."""

    def settings(self) -> Iterator[Params]:
        """All that this sampler can ever propose."""
        return self.space.settings()

    def untried(self, limit: int) -> int:
        """How many settings are left, counting no further than `limit`."""
        wanted = len(self._history) + limit - self._counted
        self._counted += sum(1 for _ in itertools.islice(self._uncounted, max(wanted, 0)))
        return max(0, min(limit, self._counted - len(self._history)))

    def suggest(self, number: int, ideas: Iterable[Params] | None = None) -> Params:
        proposals = itertools.chain(
            self.candidates(number, self.rng(number)) if ideas is None else ideas, self._spares(number)
        )
        return next(params for params in proposals if not self._history.tried(params))

    def rng(self, number: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, number])

    def _spares(self, number: int) -> Iterator[Params]:
        rng = self.rng(number)
        yield from (self.space.decode(rng.random(len(self.space))) for _ in range(DRAWS))
        yield from self.settings()  # finds the few that remain in a space that is nearly used up


class Learner(Sampler):
    """A sampler that fits a model to the results."""

    @abstractmethod
    def propose(self, table: Table, rng: np.random.Generator) -> Iterable[Array]:
        """Rows with a position for every parameter, the most wanted first. This must not touch the history."""

    def candidates(self, number: int, rng: np.random.Generator) -> Iterable[Params]:
        return map(self.space.decode, self.propose(self._history.table(), rng))

    def homework(self, number: int) -> Callable[[], Iterable[Params]]:
        table = self._history.table()
        return lambda: map(self.space.decode, self.propose(table, self.rng(number)))
