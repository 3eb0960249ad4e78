"""The tree-structured Parzen estimator (Bergstra 2011), with one product kernel per trial to keep correlations.

It proposes what is likely among the best trials and unlikely among the rest. Running and failed trials count with the
rest, which keeps parallel workers apart and steers away from crashes.

Departures:
- Only the rest have a uniform kernel. With one among the few best too, any empty region would outscore them. To
  explore, a candidate has a parameter drawn anew now and then.
- The better a good trial, the more its kernel weighs.
- All kernels have one width, which shrinks as results come in.
"""

import math
from collections.abc import Iterable

import numpy as np

from halvard.search.density import Parzen
from halvard.search.dimensions import Array
from halvard.search.samplers.base import Learner, Request
from halvard.search.table import Table

STARTUP = 10
CANDIDATES = 24
REDRAWN = 0.5  # parameters for each candidate, on average
MOST_GOOD = 25
MOST_BAD = 500  # a sample of the rest, so that a suggestion's cost has a ceiling


class TPE(Learner):
    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        rng, space, ranked = request.rng, self.space, table.scalarised(request.rng).ranked()
        if len(ranked) < STARTUP:
            return [self.draw(request)]
        good = ranked[: min(math.ceil(len(ranked) / 10), MOST_GOOD)]
        sampled = rng.choice(len(table), min(len(table), MOST_BAD), replace=False)
        bad = np.setdiff1d(np.union1d(sampled, np.flatnonzero(table.active)), good)
        width = max(0.01, 0.5 / math.sqrt(len(ranked)))
        likely = Parzen(space, table.rows[good], width, np.linspace(len(good), 1, len(good)))
        unlikely = Parzen(space, np.vstack([table.rows[bad], np.full(len(space), np.nan)]), width)
        drawn = likely.sample(CANDIDATES, rng)
        drawn = np.where(rng.random(drawn.shape) < REDRAWN / len(space), rng.random(drawn.shape), drawn)
        if self.beliefs:
            drawn = np.vstack([drawn, self.beliefs.sample(CANDIDATES // 3, rng)])
        rows = space.canonical(drawn)
        wanted = likely.log_density(rows) - unlikely.log_density(rows) + self.preference(rows, table, request)
        return drawn[np.argsort(-wanted)]
