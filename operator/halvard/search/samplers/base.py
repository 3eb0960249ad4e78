"""What all samplers share.

No setting is tried twice, and no forbidden one at all. Randomness comes from the seed and the trial's number.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from halvard.api.base import Params
from halvard.api.spec import SearchSettings
from halvard.search.dimensions import Array
from halvard.search.history import History
from halvard.search.knowledge import Knowledge
from halvard.search.table import Heeds, Table
from halvard.search.taste import Taste

DRAWS = 64
GRACE = 5  # results, before a prior that was given late is judged by those that came before it
FORGOTTEN = 500  # trials, after which the priors have no weight worth computing


@dataclass(frozen=True)
class Request:
    """The trial that a setting is wanted for."""

    number: int
    rung: int  # the one that it is sure to reach
    progress: float  # how much of the budget is gone, from 0 to 1
    slowest: (
        float | None
    )  # under a deadline, the seconds for each unit of the resource at which it would just get there
    rng: np.random.Generator
    heeds: Heeds = "all"
    taste: Taste | None = None
    before_priors: int = 0  # trials

    def planned(self, table: Table) -> float:
        """About how many trials the budget will come to."""
        return len(table) / max(self.progress, 0.01)


class Sampler(ABC):
    def __init__(self, history: History, settings: SearchSettings, knowledge: Knowledge) -> None:
        self._history, self.space, self.settings, self.beliefs = history, history.space, settings, knowledge.beliefs
        self._uncounted, self._counted = self.space.allowed(), 0

    @abstractmethod
    def candidates(self, request: Request) -> Iterable[Params]:
        """Settings for this trial, the most wanted first. They may have been tried already, or be forbidden."""

    def untried(self, limit: int) -> int:
        """How many settings are left, counting no further than `limit`."""
        wanted = len(self._history) + limit - self._counted
        self._counted += sum(1 for _ in itertools.islice(self._uncounted, max(wanted, 0)))
        return max(0, min(limit, self._counted - len(self._history)))

    def first_fit(self, ideas: Iterable[Params]) -> Params | None:
        return next((params for params in ideas if not self._history.tried(params) and self.space.allows(params)), None)

    def spares(self, rng: np.random.Generator) -> Iterator[Params]:
        yield from (self.space.decode(rng.random(len(self.space))) for _ in range(DRAWS))
        yield from self.space.allowed()  # finds the few that remain in a space that is nearly used up

    def draw(self, request: Request) -> Array:
        """A row that owes nothing to results. Every other one follows the priors, in case they are wrong."""
        if self.beliefs and request.number % 2:
            return self.beliefs.sample(1, request.rng).ravel()
        return request.rng.random(len(self.space))


class Learner(Sampler):
    """A sampler that fits a model to the results."""

    _weighed: tuple[Request | None, float] = None, 0

    @abstractmethod
    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        """Rows with a position for every parameter, the most wanted first. This must not touch the history."""

    def candidates(self, request: Request) -> Iterable[Params]:
        return self.homework(request)()

    def homework(self, request: Request) -> Callable[[], Iterable[Params]]:
        table = self._history.table()
        return lambda: map(self.space.decode, self.propose(table, request))

    def population(self, affordable: float, smallest: int, largest: int) -> int:
        return self.settings.population or int(np.clip(affordable, smallest, largest))

    def shuffled(self, rows: Array, table: Table, request: Request) -> Array:
        """The rows in an order that is drawn in proportion to what the priors say."""
        wanted = self.preference(self.space.canonical(rows), table, request) if self.beliefs else 0
        return rows[np.argsort(-(wanted + request.rng.gumbel(size=len(rows))))]

    def preference(self, rows: Array, table: Table, request: Request) -> Array | float:
        """What the priors add to a logarithmic acquisition. It fades as results come in (piBO, Hvarfner 2022).

        Unlike piBO, it also goes at once if the trials that follow the priors are rare among the best.
        """
        if not self.beliefs or len(table) - request.before_priors > FORGOTTEN:
            return 0
        if self._weighed[0] is not request:
            ranked, planned = table.ranked(), request.planned(table)
            believed = expit(self.beliefs.log_density(table.rows[ranked])) + 1e-9
            credit = min(1, believed[: len(ranked) // 4 + 1].mean() / believed.mean()) if len(ranked) else 1
            since = int((ranked >= request.before_priors).sum())
            credit = 1 if request.before_priors and since < GRACE else credit
            self._weighed = request, credit**4 * min(planned / 10, 10) / max(1, since)
        return self._weighed[1] * np.logaddexp(self.beliefs.log_density(rows), -4)
