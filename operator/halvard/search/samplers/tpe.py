"""The tree-structured Parzen estimator (Bergstra 2011), with one product kernel per trial to keep correlations.

It proposes what is likely among the best trials and unlikely among the rest. Running and failed trials count with the
rest, which keeps parallel workers apart and steers away from crashes.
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
MOST_GOOD = 25
MOST_BAD = 500  # a sample of the rest, so that a suggestion's cost has a ceiling


class TPE(Learner):
    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        rng, ranked = request.rng, table.scalarised(request.rng).ranked()
        if len(ranked) < STARTUP:
            return [self.draw(request)]
        good = ranked[: min(math.ceil(len(ranked) / 10), MOST_GOOD)]
        sampled = rng.choice(len(table), min(len(table), MOST_BAD), replace=False)
        bad = np.setdiff1d(np.union1d(sampled, np.flatnonzero(table.active)), good)
        width = max(0.01, 0.25 * len(ranked) ** (-1 / (len(self.space) + 4)) * min(1, math.sqrt(50 / len(ranked))))
        anywhere = np.full(len(self.space), np.nan)
        likely, unlikely = (
            Parzen(self.space, np.vstack([table.rows[group], anywhere]), width) for group in (good, bad)
        )
        drawn = likely.sample(CANDIDATES, rng)
        rows = self.space.canonical(drawn)
        wanted = likely.log_density(rows) - unlikely.log_density(rows) + self.preference(rows, table, request)
        return drawn[np.argsort(-wanted)]
