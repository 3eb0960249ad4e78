"""BOHB's sampler (Falkner 2018): a Parzen estimator fitted at the highest rung that has enough results.

Departures: the two densities share no trial, running and failed trials count as bad, and both groups have a ceiling on
their size. Kernels may narrow only as results come in, since a few close trials would otherwise hold the search.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from halvard.search.density import Parzen
from halvard.search.dimensions import Array
from halvard.search.samplers.base import Learner, Request
from halvard.search.table import Table

RANDOM_SHARE = 1 / 3
GOOD_SHARE = 0.15
CANDIDATES = 64
WIDENING = 3
LEAST_WIDTH = 0.001
MOST_GOOD, MOST_BAD = 50, 300


class BOHB(Learner):
    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        rng, fewest = request.rng, len(self.space) + 1
        rungs = np.flatnonzero(table.known.sum(axis=0) >= 2 * fewest)
        if not len(rungs):
            return [self.draw(request)]
        if rng.random() < RANDOM_SHARE:
            return [rng.random(len(self.space))]
        ranked = replace(table, losses=table.losses[:, rungs[-1:]]).scalarised(rng).ranked()
        good, rest = np.split(ranked, [max(fewest, min(math.ceil(GOOD_SHARE * len(ranked)), MOST_GOOD))])
        bad = rng.permutation(np.union1d(rest, np.flatnonzero(table.failed)))[:MOST_BAD]
        bad = np.union1d(bad, np.setdiff1d(np.flatnonzero(table.active), good))
        least = max(LEAST_WIDTH, 1 / len(ranked))
        drawn = self._density(table.rows[good], least, WIDENING).sample(CANDIDATES, rng)
        rows = self.space.canonical(drawn)
        likely, unlikely = (self._density(table.rows[group], least).log_density(rows) for group in (good, bad))
        # Far from all trials both densities vanish, and their ratio says nothing.
        wanted = likely - np.logaddexp(unlikely, -math.log(len(bad))) + self.preference(rows, table, request)
        return drawn[np.argsort(-wanted)]

    def _density(self, rows: Array, least: float, widening: float = 1) -> Parzen:
        """With Scott's rule for each parameter, over the rows in which it is active."""
        spread = np.ma.masked_invalid(rows).std(axis=0).filled(1)
        widths = np.maximum(1.06 * spread * len(rows) ** (-1 / (len(self.space) + 4)), least)
        return Parzen(self.space, rows, widening * widths)
