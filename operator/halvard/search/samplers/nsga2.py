"""NSGA-II (Deb 2002): breeds from the trials that few others dominate and that lie where the front is sparse.

Departures:
- There are no generations to wait for: each child's parents come from the best `population` results so far.
- The population shrinks with the budget, so that a short study gets past its random start.
- A trial that got to a higher rung beats one that did not, after the limits and before domination.
- In a long study the population is picked from the latest trials and the best on a few mixes of the objectives, since
  sorting into fronts takes quadratic time.
"""

from collections.abc import Iterable

import numpy as np

from halvard.search import pareto
from halvard.search.dimensions import Array
from halvard.search.samplers.base import Learner, Request
from halvard.search.table import Table

SMALLEST, LARGEST, SHARE_OF_BUDGET = 10, 50, 0.25
CROSSOVER = 0.9
CROSSOVER_INDEX, MUTATION_INDEX = 15, 20  # the higher, the nearer a child stays to its parents
CHILDREN = 32
LATEST, MIXES, BEST_OF_MIX = 250, 8, 20


class NSGA2(Learner):
    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        rng, size = request.rng, self.population(SHARE_OF_BUDGET * request.planned(table), SMALLEST, LARGEST)
        if len(table) < size or table.known.any(axis=1).sum() < 2:
            return [self.draw(request)]
        contenders = table[_contenders(table, max(size, LATEST), rng)]
        population = contenders.rows[survivors(contenders, size)]
        # It is in order, so the lower of two lines wins a tournament.
        mothers, fathers = population[rng.integers(len(population), size=(2, 2, CHILDREN)).min(axis=0)]
        return self.shuffled(self._mutated(self._crossed(mothers, fathers, rng), rng), table, request)

    def _crossed(self, mothers: Array, fathers: Array, rng: np.random.Generator) -> Array:
        """Simulated binary crossover. A parameter that one parent lacks comes from the other, or else at random."""
        chance, anew = rng.random((2, *mothers.shape))
        mothers = np.where(np.isnan(mothers), np.where(np.isnan(fathers), anew, fathers), mothers)
        fathers = np.where(np.isnan(fathers), mothers, fathers)
        spread = np.where(chance < 0.5, 2 * chance, 0.5 / (1 - chance)) ** (1 / (CROSSOVER_INDEX + 1))
        near_father = np.where(self.space.ordered, (mothers + fathers + spread * (fathers - mothers)) / 2, fathers)
        crosses = (rng.random((len(mothers), 1)) < CROSSOVER) & (rng.random(mothers.shape) < 0.5)
        return np.where(crosses, near_father, mothers)

    def _mutated(self, rows: Array, rng: np.random.Generator) -> Array:
        """Polynomial mutation, stretched on a short discrete axis so that it reaches the next value."""
        steps = rng.choice([-1, 1], rows.shape) * (1 - rng.random(rows.shape) ** (1 / (MUTATION_INDEX + 1)))
        moved = rows + steps * np.maximum(1, MUTATION_INDEX / self.space.counts)
        changed = np.where(self.space.ordered, moved, rng.random(rows.shape))
        return np.where(rng.random(rows.shape) < 1 / len(self.space), changed, rows).clip(0, 1)


def survivors(table: Table, size: int) -> pareto.Lines:
    """The best lines, in order: by how far they overstep the limits, then by rung, front and crowding."""
    lines = np.flatnonzero(table.known.any(axis=1))
    from_top = table.known[lines, ::-1].argmax(axis=1)
    classes = np.unique(np.column_stack([table.violations[lines], from_top]), axis=0, return_inverse=True)[1].ravel()
    losses, chosen = table.losses[lines, -1 - from_top], list[int]()
    for peers in _groups(classes):
        compared = losses[peers][:, ~np.isnan(losses[peers]).any(axis=0)]  # some objectives come only at the end
        for front in _groups(pareto.ranks(compared)):
            chosen.extend(lines[peers[front[np.argsort(-crowding(compared[front]), kind="stable")]]])
            if len(chosen) >= size:
                return np.array(chosen[:size])
    return np.array(chosen)


def crowding(losses: Array) -> Array:
    """The gap between each line's neighbours, summed over the objectives as a share of their ranges."""
    distances = np.zeros(len(losses))
    for column in losses.T:
        order = np.argsort(column, kind="stable")
        if (extent := np.ptp(column)) > 0:
            distances[order[1:-1]] += (column[order[2:]] - column[order[:-2]]) / extent
            distances[order[[0, -1]]] = np.inf
    return distances


def _groups(labels: pareto.Lines) -> Iterable[pareto.Lines]:
    return (np.flatnonzero(labels == label) for label in range(labels.max() + 1))


def _contenders(table: Table, latest: int, rng: np.random.Generator) -> pareto.Lines:
    lines = np.flatnonzero(table.known.any(axis=1))
    if len(lines) <= latest:
        return lines
    champions = (table.scalarised(rng).ranked()[:BEST_OF_MIX] for _ in range(MIXES))
    return np.unique(np.concatenate([lines[-latest:], *champions]))
