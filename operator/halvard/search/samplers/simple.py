"""Samplers that learn nothing from results (Bergstra and Bengio 2012)."""

from collections.abc import Iterable

import numpy as np

from halvard.api.base import Params
from halvard.search.dimensions import Array
from halvard.search.samplers.base import Request, Sampler


class Random(Sampler):
    def candidates(self, request: Request) -> Iterable[Params]:
        return [self.space.decode(self.draw(request))]


class Sobol(Sampler):
    """One scrambled sequence for the study, indexed by the trial's number."""

    _points: Array = np.empty((0, 0))

    def candidates(self, request: Request) -> Iterable[Params]:
        if request.number >= len(self._points):
            from scipy.stats import qmc  # slow to import, and no other sampler needs it

            self._points = qmc.Sobol(len(self.space), rng=self.settings.seed).random_base2(
                max(6, request.number.bit_length())
            )
        return [self.space.decode(self._points[request.number])]
