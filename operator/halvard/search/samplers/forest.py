"""SMAC (Hutter 2011): a random forest predicts the loss, and its trees' disagreement is the uncertainty.

Departures:
- The trees learn the logarithm of a trial's place, not of its loss. One order then covers limits, rungs and failures,
  and an outlier is merely last.
- Thresholds are drawn at random, so that the trees disagree in the gaps between trials.
- The local search is `climb`, which may change several parameters at a time.
"""

from collections.abc import Iterable

import numpy as np

from halvard.search import acquisition
from halvard.search.dimensions import Array
from halvard.search.samplers.base import Learner, Request
from halvard.search.space import Space
from halvard.search.table import Table

STARTUP = 10
TREES = 10
RANDOM_SHARE = 0.2
CANDIDATES = 200
MOST_BEST, MOST_OTHERS = 100, 300  # the trials that are learnt from, so that a suggestion's cost has a ceiling
LEAST_DEVIATION = 0.01


class Trees:
    """Regression trees over canonical rows, each grown in full on its own bootstrap sample."""

    def __init__(self, space: Space, rows: Array, targets: Array, rng: np.random.Generator) -> None:
        from sklearn.tree import ExtraTreeRegressor  # slow to import

        self._space, state = space, np.random.RandomState(rng.integers(2**32))
        features = self._features(rows)
        self._trees = [
            ExtraTreeRegressor(random_state=state).fit(features[sample], targets[sample], check_input=False)
            for sample in rng.integers(len(rows), size=(TREES, len(rows)))
        ]

    def predictions(self, rows: Array) -> Array:
        """By tree and row."""
        features = self._features(rows)
        return np.array([tree.tree_.predict(features).ravel() for tree in self._trees])

    def _features(self, rows: Array) -> np.ndarray:
        """An inactive number is -1, and an inactive category is none of its values."""
        space = self._space
        categories = (
            np.floor(rows[:, [column]] * space.counts[column]) == np.arange(space.counts[column])
            for column in np.flatnonzero(~space.ordered)
        )
        return np.ascontiguousarray(np.hstack([np.nan_to_num(rows[:, space.ordered], nan=-1), *categories]), np.float32)


def belief(predictions: Array) -> tuple[Array, Array]:
    """The mean and the deviation across trees."""
    return predictions.mean(axis=0), np.maximum(predictions.std(axis=0), LEAST_DEVIATION)


class Forest(Learner):
    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        rng, space, table = request.rng, self.space, table.scalarised(request.rng)
        ranked = table.ranked()
        if len(ranked) < STARTUP:
            return [self.draw(request)]
        if rng.random() < RANDOM_SHARE:
            return [rng.random(len(space))]
        others = rng.choice(len(table), min(len(table), MOST_OTHERS), replace=False)
        lines = np.unique(np.concatenate([ranked[:MOST_BEST], others, np.flatnonzero(table.active)]))
        targets = _targets(table[lines])
        trees = Trees(space, table.rows[lines], targets, rng)
        pool = np.vstack(
            [
                rng.random((CANDIDATES, len(space))),
                acquisition.neighbours(space, table.rows[ranked[:5]], CANDIDATES, rng),
                *([self.beliefs.sample(CANDIDATES, rng)] if self.beliefs else []),
            ]
        )
        worth = acquisition.named(
            self.settings.acquisition or "logei",
            best=belief(trees.predictions(table.rows[ranked[:1]]))[0].item(),
            trials=len(ranked),
            dimensions=len(space),
            minima=lambda: trees.predictions(space.canonical(pool)).min(axis=1),
        )

        def score(rows: Array) -> Array:
            return worth(*belief(trees.predictions(rows))) + self.preference(rows, table, request)

        return acquisition.climb(space, score, pool, rng, rounds=3)


def _targets(table: Table) -> Array:
    """A failed trial comes last. One that has no result yet is taken to be middling, which keeps workers apart."""
    ranked = table.ranked()
    rungs = table.known.shape[1] - 1 - table.known[ranked, ::-1].argmax(axis=1)
    standings = np.column_stack([table.violations[ranked], rungs, table.losses[ranked, rungs, 0]])
    differs = np.append(True, (standings[1:] != standings[:-1]).any(axis=1))
    places = np.where(table.failed, len(table), len(ranked) / 2)
    places[ranked] = np.maximum.accumulate(np.arange(len(ranked)) * differs)  # equal results share a place
    targets = np.log1p(places)
    return np.asarray((targets - targets.mean()) / max(targets.std(), 1e-9))
