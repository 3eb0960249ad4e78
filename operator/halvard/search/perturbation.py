"""How a child's settings differ from its donor's, under population based training."""

from collections.abc import Sequence

import numpy as np

from halvard.api.base import Params, Value
from halvard.api.parameters import Parameter
from halvard.search.dimensions import Dimension, Discrete
from halvard.search.space import Space

RESAMPLING = 0.25
FACTORS = (0.8, 1.2)


def perturbed(params: Params, space: Space, parameters: Sequence[Parameter], rng: np.random.Generator) -> Params:
    kept = dict(params)
    for parameter, axis in zip(parameters, space.dimensions, strict=True):
        if parameter.changes and parameter.name in kept:
            value = kept.pop(parameter.name)
            if axis.ordered and rng.random() >= RESAMPLING:
                kept[parameter.name] = _nudged(value, axis, parameter.numeric, FACTORS[rng.integers(2)])
    return space.decode(rng.random(len(space)), kept)  # draws what was not kept


def _nudged(value: Value, axis: Dimension, scales: bool, factor: float) -> Value:
    scaled = axis.nearest(float(value) * factor) if scales else value
    assert scaled is not None
    if scaled != value or not isinstance(axis, Discrete):
        return scaled
    # An ordinal has no scale, and rounding would hold a small whole number where it is.
    return axis.nth(min(max(axis.index(value) + (1 if factor > 1 else -1), 0), axis.count - 1))
