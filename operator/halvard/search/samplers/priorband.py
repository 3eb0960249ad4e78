"""PriorBand's sampler (Mallik 2023): each setting is drawn at random, from the priors, or near the best trial.

The longer a trial is sure to run, the less is left to chance. The priors and the best trial divide the rest by how well
each explains the best results, so a wrong prior fades.

Departures: the best trial joins in once the first bracket has all been started and there is a full result, without
counting the cost. With no priors, their share is drawn at random. A draw whose nearest trial failed is passed over.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.special import expit, logsumexp

from halvard.api.spec import SearchSettings
from halvard.search.density import Parzen
from halvard.search.dimensions import Array
from halvard.search.history import History
from halvard.search.knowledge import Knowledge
from halvard.search.samplers.base import Learner, Request
from halvard.search.table import Table

MUTATION_RATE, MUTATION_WIDTH = 0.5, 0.25
CANDIDATES = 16
MOST_COMPARED = 500


class PriorBand(Learner):
    def __init__(self, history: History, settings: SearchSettings, knowledge: Knowledge) -> None:
        super().__init__(history, settings, knowledge)
        assert history.fidelity
        self._eta = history.fidelity.eta

    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        rng, table = request.rng, table.scalarised(request.rng)
        source = rng.choice(["chance", "priors", "best"], p=self.shares(table, request.rung))
        if source == "best":
            best = _best_first(table, rung=-1)[:1]
            near = Parzen(self.space, best, MUTATION_WIDTH).sample(CANDIDATES, rng)
            drawn = np.where(np.isnan(best) | (rng.random(near.shape) < MUTATION_RATE), near, best)
        elif source == "priors" and self.beliefs:
            drawn = self.beliefs.sample(CANDIDATES, rng)
        else:
            drawn = rng.random((CANDIDATES, len(self.space)))
        return drawn[np.argsort(self._doomed(drawn, table), kind="stable")]

    def shares(self, table: Table, rung: int) -> tuple[float, float, float]:
        """Those of chance, the priors and the best trial, for a trial that starts at this rung."""
        chance, results = 1 / (1 + self._eta**rung), table.known.sum(axis=0)
        if not results[-1] or len(table) < self._eta ** (len(results) - 1) or results.max() < self._eta:
            return chance, 1 - chance, 0
        rows = _best_first(table, rung=np.flatnonzero(results >= self._eta)[-1])
        top = rows[: min(max(self._eta, len(rows) // self._eta), MOST_COMPARED)]
        by_best = Parzen(self.space, _best_first(table, rung=-1)[:1], MUTATION_WIDTH).log_density(top)
        by_priors = self.beliefs.log_density(top) if self.beliefs else np.zeros(len(top))
        weights = np.arange(len(top), 0, -1)
        trust = expit(logsumexp(by_priors, b=weights) - logsumexp(by_best, b=weights))
        return chance, (1 - chance) * trust, (1 - chance) * (1 - trust)

    def _doomed(self, drawn: Array, table: Table) -> np.ndarray:
        """Whether the nearest of the latest trials to each row failed."""
        lines = np.flatnonzero(table.failed | table.known.any(axis=1))[-MOST_COMPARED:]
        if not table.failed[lines].any():
            return np.zeros(len(drawn), bool)
        apart = abs(self.space.canonical(drawn)[:, None] - table.rows[lines])
        distances = np.nansum(np.where(self.space.ordered, apart, apart > 1e-9), axis=2)
        return np.asarray(table.failed[lines[distances.argmin(axis=1)]])


def _best_first(table: Table, rung: int) -> Array:
    return table.rows[replace(table, losses=table.losses[:, [rung]]).ranked()]
