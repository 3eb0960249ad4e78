"""Parameters as positions from 0 to 1, as the samplers see them, and the ticks that label those."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from halvard.api.base import Value
from halvard.api.parameters import Parameter
from halvard.api.trial import Trial
from halvard.insight.plots import text
from halvard.search.dimensions import dimension

MOST_TICKS = 12


def varied(parameters: Sequence[Parameter]) -> list[Parameter]:
    return [parameter for parameter in parameters if dimension(parameter).count > 1]


def positions(parameter: Parameter, trials: list[Trial]) -> list[float]:
    """NaN where it is not used."""
    place = dimension(parameter).position
    if not parameter.continuous:
        place = functools.lru_cache(maxsize=None, typed=True)(place)
    values = (trial.spec.params.get(parameter.name) for trial in trials)
    return [math.nan if value is None else place(value) for value in values]


def ticks(parameter: Parameter) -> list[tuple[float, str]]:
    axis = dimension(parameter)
    values: Sequence[Value]
    if axis.count <= MOST_TICKS:
        values = [*axis.values()]
    elif parameter.values:
        values = parameter.values[:: math.ceil(len(parameter.values) / MOST_TICKS)]
    else:
        low, high = float(axis.value(0)), float(axis.value(1))
        nearest = (axis.nearest(value) for value in round_values(low, high, parameter.log))
        values = [*dict.fromkeys(value for value in nearest if value is not None)]
    return [(axis.position(value), text.shown(value, 14)) for value in values]


def round_values(low: float, high: float, log: bool) -> list[float]:
    """A few from `low` to `high`."""
    if low == high:
        return [low]
    if log and high >= 100 * low:
        powers = range(math.ceil(math.log10(low) - 1e-9), math.floor(math.log10(high) + 1e-9) + 1)
        return [10.0**power for power in powers[:: math.ceil(len(powers) / 7)]]
    if log:
        return [low, *(float(f"{value:.2g}") for value in np.geomspace(low, high, 5)[1:-1]), high]
    size = 10.0 ** math.floor(math.log10(max((high - low) / 6, 1e-300)))
    step = next(size * factor for factor in (1, 2, 5, 10) if (high - low) / (size * factor) <= 6.001)
    return [step * count for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
