"""One parameter as an axis from 0 to 1, on which a uniform draw is what its declaration means by random.

A discrete value owns a cell of the axis and stands at its centre, so the end values are as likely as the rest.
"""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from halvard.api.base import Value
from halvard.api.parameters import Parameter

Array = NDArray[np.float64]


def identity(value: Value) -> tuple[bool, Value]:
    """Python holds True equal to 1, and a search must not."""
    return isinstance(value, bool), value


def _is_number(value: Value) -> bool:
    return not isinstance(value, bool | str)


class Dimension(ABC):
    count: float  # how many values it has
    ordered = True

    @abstractmethod
    def value(self, position: float) -> Value: ...

    @abstractmethod
    def position(self, value: Value) -> float: ...

    @abstractmethod
    def snap(self, positions: Array) -> Array:
        """Moves each position to that of its value."""

    @abstractmethod
    def values(self) -> Iterator[Value]: ...

    @abstractmethod
    def nearest(self, value: Value) -> Value | None:
        """The closest value that it has, in its declared type: Kubernetes stores 1.0 as 1."""


class Continuous(Dimension):
    count = math.inf

    def __init__(self, low: float, high: float, log: bool) -> None:
        self.low, self.high, self.log = float(low), float(high), log
        self._from, self._to = (math.log(low), math.log(high)) if log else (self.low, self.high)

    def value(self, position: float) -> float:
        if not 0 < position < 1:
            return self.low if position <= 0 else self.high
        scaled = (1 - position) * self._from + position * self._to
        return min(max(math.exp(scaled) if self.log else scaled, self.low), self.high)

    def position(self, value: Value) -> float:
        scaled = math.log(float(value)) if self.log else float(value)
        return (scaled - self._from) / (self._to - self._from)

    def snap(self, positions: Array) -> Array:
        return positions

    def values(self) -> Iterator[float]:
        return (self.value(odd / 2**depth) for depth in itertools.count(1) for odd in range(1, 2**depth, 2))

    def nearest(self, value: Value) -> float | None:
        return min(max(float(value), self.low), self.high) if _is_number(value) else None


class Discrete(Dimension):
    count: int

    @abstractmethod
    def nth(self, index: int) -> Value: ...

    @abstractmethod
    def index(self, value: Value) -> int: ...

    def value(self, position: float) -> Value:
        return self.nth(min(int(self._cells(np.asarray(position))), self.count - 1))

    def position(self, value: Value) -> float:
        return float(self._centres(np.asarray(float(self.index(value)))))

    def snap(self, positions: Array) -> Array:
        return self._centres(self._cells(positions))

    def values(self) -> Iterator[Value]:
        return map(self.nth, range(self.count))

    def _cells(self, positions: Array) -> Array:
        return np.minimum(np.floor(positions * float(self.count)), self.count - 1.0)

    def _centres(self, cells: Array) -> Array:
        return (cells + 0.5) / float(self.count)


class Stepped(Discrete):
    """In decimals, so that three steps of 0.1 are 0.3."""

    def __init__(self, low: float, high: float, step: float, kind: type[int] | type[float]) -> None:
        self._low, self._step, self._kind = Decimal(str(low)), Decimal(str(step)), kind
        self.count = int((Decimal(str(high)) - self._low) / self._step) + 1

    def nth(self, index: int) -> Value:
        return self._kind(self._low + index * self._step)

    def index(self, value: Value) -> int:
        return round((Decimal(str(value)) - self._low) / self._step)

    def nearest(self, value: Value) -> Value | None:
        return self.nth(min(max(self.index(value), 0), self.count - 1)) if _is_number(value) else None


class LogInteger(Stepped):
    def __init__(self, low: float, high: float) -> None:
        super().__init__(low, high, 1, int)
        self._edge, self._span = low - 0.5, math.log((high + 0.5) / (low - 0.5))

    def _cells(self, positions: Array) -> Array:
        return np.minimum(np.floor(self._edge * np.expm1(positions * self._span)), self.count - 1.0)

    def _centres(self, cells: Array) -> Array:
        return np.log1p((cells + 0.5) / self._edge) / self._span


class Choice(Discrete):
    def __init__(self, choices: Sequence[Value], ordered: bool) -> None:
        self._choices, self.ordered, self.count = choices, ordered, len(choices)
        self._indices = {identity(choice): index for index, choice in enumerate(choices)}

    def nth(self, index: int) -> Value:
        return self._choices[index]

    def index(self, value: Value) -> int:
        return self._indices[identity(value)]

    def nearest(self, value: Value) -> Value | None:
        if identity(value) in self._indices:
            return self.nth(self.index(value))
        numbers = list(filter(_is_number, self._choices)) if self.ordered and _is_number(value) else []
        return min(numbers, key=lambda number: abs(float(number) - float(value)), default=None)


def dimension(parameter: Parameter) -> Dimension:
    if parameter.values is not None:
        return Choice(parameter.values, ordered=parameter.type == "ordinal")
    low, high = parameter.min, parameter.max
    assert low is not None and high is not None
    if parameter.type == "int":
        return LogInteger(low, high) if parameter.log else Stepped(low, high, parameter.step or 1, int)
    if parameter.step or low == high:
        return Stepped(low, high, parameter.step or 1, float)
    return Continuous(low, high, parameter.log)
