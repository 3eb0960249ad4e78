"""Regularized evolution (Real 2019): changes one parameter of the best among a few of the latest trials.

The population is a queue, which the oldest leaves however good it is, so only what does well again and again lasts.

Departures:
- The population of 100 shrinks with the budget, and a tournament takes in more of it.
- Age goes by a trial's number, as the order in which results came is not stored. A failed trial holds no place.
- An ordered parameter mostly moves to a value nearby.
"""

from collections.abc import Iterable

import numpy as np

from halvard.search.dimensions import Array
from halvard.search.pareto import Lines
from halvard.search.samplers.base import Learner, Request
from halvard.search.table import Table

SMALLEST, LARGEST, SHARE_OF_BUDGET = 10, 100, 0.15
FEWEST_RIVALS, SHARE_OF_RIVALS = 8, 0.25
STEP, REDRAWN = 0.15, 0.3  # along an ordered axis: the deviation of a move, and the chance of a new draw instead
CHILDREN = 64


class Evolution(Learner):
    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        rng, size = request.rng, self.population(SHARE_OF_BUDGET * request.planned(table), SMALLEST, LARGEST)
        if len(table) < size or not table.known.any():
            return [self.draw(request)]
        members = table[population(table, size)]
        ranked = members.scalarised(rng).ranked()
        rivals = max(min(FEWEST_RIVALS, size), int(SHARE_OF_RIVALS * size))
        parents = members.rows[ranked[rng.integers(len(ranked), size=(rivals, CHILDREN)).min(axis=0)]]
        return self.shuffled(self._mutated(parents, rng), table, request)

    def _mutated(self, parents: Array, rng: np.random.Generator) -> Array:
        """Each with one active parameter changed. Any that this brings to life is drawn at random."""
        counts, anew = self.space.counts, rng.random(parents.shape)
        changeable = ~np.isnan(parents) & (counts > 1)
        columns = (rng.random(parents.shape) + changeable).argmax(axis=1, keepdims=True)
        stride = np.maximum(abs(rng.normal(0, STEP, parents.shape)), 1 / counts)
        nearby = 1 - abs(1 - (parents + rng.choice([-1, 1], parents.shape) * stride) % 2)  # mirrored at the bounds
        cell = 1 / counts
        another = (parents + cell / 2 + anew * (1 - cell)) % 1
        changed = np.where(self.space.ordered & (rng.random(parents.shape) > REDRAWN), nearby, another)
        children = np.where(np.arange(len(counts)) == columns, changed, parents)
        return np.where(np.isnan(children), anew, children)


def population(table: Table, size: int) -> Lines:
    """The latest lines that have a result."""
    return np.flatnonzero(table.known.any(axis=1))[-size:]
