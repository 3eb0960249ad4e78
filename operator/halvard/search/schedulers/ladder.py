"""The levels of the resource at which trials are compared, in exact fractions: a logarithm would lose a rung."""

import itertools
from collections.abc import Iterable
from fractions import Fraction

from halvard.api.base import Number
from halvard.api.spec import Fidelity


def up_from_min(fidelity: Fidelity) -> list[Number]:
    """min, min * eta and so on, then max. A rung just short of max would save too little, and is left out."""
    low, high = _bounds(fidelity)
    higher = (low * fidelity.eta**k for k in itertools.count(1))
    return _levels(fidelity, [low, *itertools.takewhile(lambda r: (high / r) ** 2 >= fidelity.eta, higher), high])


def down_from_max(fidelity: Fidelity) -> list[Number]:
    low, high = _bounds(fidelity)
    return _levels(
        fidelity, itertools.takewhile(lambda r: r >= low, (high / fidelity.eta**k for k in itertools.count()))
    )


def full(fidelity: Fidelity) -> Number:
    return float(fidelity.max) if fidelity.fractional else int(fidelity.max)


def _bounds(fidelity: Fidelity) -> tuple[Fraction, Fraction]:
    return Fraction(str(fidelity.min)), Fraction(str(fidelity.max))


def _levels(fidelity: Fidelity, exact: Iterable[Fraction]) -> list[Number]:
    return sorted({float(level) if fidelity.fractional else round(level) for level in exact})
