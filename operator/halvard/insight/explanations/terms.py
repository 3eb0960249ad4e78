"""The pieces that a formula may be made of. Each is Python text, with its values on some settings."""

import itertools
import keyword
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from halvard.api.base import Params
from halvard.api.parameters import Parameter
from halvard.search.dimensions import Array

FUNCTIONS = {"log10": math.log10, "sqrt": math.sqrt, "exp": math.exp, "sin": math.sin, "cos": math.cos, "abs": abs}
MOST_CATEGORIES = 12


@dataclass(frozen=True)
class Term:
    text: str
    values: Array
    size: int  # of two that fit equally well, the smaller is chosen


def library(parameters: Sequence[Parameter], settings: list[Params]) -> list[Term]:
    own = [[_guarded(each, term, settings) for term in _transforms(each, settings)] for each in parameters]
    products = (
        Term(f"{a.text}*{b.text}", a.values * b.values, a.size + b.size + 1)
        for first, second in itertools.combinations(own, 2)
        for a, b in itertools.product(first, second)
        if a.size + b.size <= 4
    )
    with np.errstate(all="ignore"):
        return [term for term in itertools.chain(*own, products) if 1e-100 < term.values.std() < 1e100]


def _transforms(parameter: Parameter, settings: list[Params]) -> Iterator[Term]:
    """Only those that are defined over the whole range, so that the text needs no protected operators."""
    name = _variable(parameter.name)
    if parameter.type == "categorical" or not parameter.comparable:
        for value in parameter.landmarks[:MOST_CATEGORIES]:
            yield Term(
                f"({name} == {value!r})", np.array([each.get(parameter.name) == value for each in settings], float), 1
            )
        return
    low, high = min(map(float, parameter.landmarks)), max(map(float, parameter.landmarks))
    if not 1e-50 < high - low < 1e50 or max(abs(low), abs(high)) > 1e50:
        return
    x = np.array([each.get(parameter.name, low) for each in settings], float)
    if low > 0:
        yield Term(name if parameter.log else f"log10({name})", x if parameter.log else np.log10(x), 3)
        yield Term(f"(1/{name})", 1 / x, 3)
    if low >= 0:
        yield Term(f"sqrt({name})", np.sqrt(x), 3)
    if parameter.log:
        name, x, low, high = f"log10({name})", np.log10(x), math.log10(low), math.log10(high)
    yield Term(name, x, 1)
    yield from (Term(f"{name}**{power}", x**power, power) for power in (2, 3, 4))
    if max(abs(low), abs(high)) <= 20 and high - low > 1:
        yield from (Term(f"{each.__name__}({name})", each(x), 3) for each in (np.exp, np.sin, np.cos))
    step = 10.0 ** math.floor(math.log10((high - low) / 8))
    for centre in (float(f"{index * step:.12g}") for index in range(math.ceil(low / step), math.ceil(high / step))):
        shifted = f"({name} {'-' if centre > 0 else '+'} {abs(centre):.12g})" if centre else f"({name})"
        yield Term(f"{shifted}**2", (x - centre) ** 2, 4)
        yield Term(f"abs{shifted}", np.abs(x - centre), 6)


def _guarded(parameter: Parameter, term: Term, settings: list[Params]) -> Term:
    if not parameter.when:
        return term
    active = np.array([parameter.name in each for each in settings])
    tests = (
        f"{_variable(name)} == {values[0]!r}" if len(values) == 1 else f"{_variable(name)} in {values!r}"
        for name, values in parameter.when.items()
    )
    return Term(f"({term.text} if {' and '.join(tests)} else 0)", term.values * active, term.size)


def _variable(name: str) -> str:
    usable = name.isidentifier() and not keyword.iskeyword(name) and name not in (*FUNCTIONS, "params")
    return name if usable else f"params[{name!r}]"
