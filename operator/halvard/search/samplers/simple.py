"""Samplers that learn nothing from results (Bergstra and Bengio 2012)."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from halvard.api.base import Params, Value
from halvard.search.dimensions import Array, Dimension
from halvard.search.samplers.base import Request, Sampler

GRID_POINTS = 5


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


class Grid(Sampler):
    """Every combination in turn, with five points along a float that has no step."""

    @cached_property
    def _remaining(self) -> Iterator[Params]:
        return self.space.settings(_points)

    def candidates(self, request: Request) -> Iterable[Params]:
        return self._remaining


def _points(axis: Dimension) -> Iterable[Value]:
    if math.isfinite(axis.count):
        return axis.values()
    # Twelve digits give 0.001 where the logarithm's rounding would give 0.0010000000000000002.
    inner = (float(f"{axis.value(index / (GRID_POINTS - 1)):.12g}") for index in range(1, GRID_POINTS - 1))
    return dict.fromkeys([axis.value(0), *inner, axis.value(1)])
