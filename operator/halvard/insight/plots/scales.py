"""Axes for results, which a few diverged trials must not flatten, and for time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import numpy as np

from halvard.api.trial import Trial
from halvard.insight.plots.canvas import Part

LEAP = 50  # a value this many times farther from the best than the one before it has diverged, as have all beyond
FENCE = 6  # so has one this many times farther than four in five are
LOG_RATIO = 300
PADDING = 0.05


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    log: bool = False

    @classmethod
    def of(cls, values: Sequence[float], sign: int, whole: Sequence[float] = ()) -> Self:
        """Only the bad end is ever cut, and never so as to lose any of `whole`. `sign` makes a value a loss."""
        losses = np.sort(sign * np.array(values, float)).clip(-1e300, 1e300)
        gaps = losses - losses[0]
        middle = (len(gaps) - 1) // 2
        usual = np.maximum(gaps[middle:-1], abs(losses[0]))
        if len(leaps := np.flatnonzero((gaps[middle + 1 :] > LEAP * usual) & (usual > 0))):
            gaps = gaps[: middle + leaps[0] + 1]
        reach = max(gaps[math.ceil(0.8 * (len(gaps) - 1))], 0.02 * abs(losses[0])) or math.inf
        worst = losses[np.count_nonzero(gaps <= FENCE * reach) - 1]
        ends = [sign * float(losses[0]), sign * float(worst), *whole]
        low, high = min(ends), max(ends)
        return cls(low, high, sign > 0 and low > 0 and high > LOG_RATIO * low)

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def position(self, value: float) -> float:
        """From 0 to 1."""
        low, high = self._ends()
        return (self._scaled(min(max(value, self.low), self.high)) - low) / (high - low)

    def value(self, position: float) -> float:
        low, high = self._ends()
        scaled = low + position * (high - low)
        return 10 ** min(scaled, 308) if self.log else scaled

    def pinned(self, value: float) -> float:
        """Itself, or the edge of the plot if it lies beyond."""
        if self.holds(value):
            return value
        return self.value(1 + 0.6 * PADDING if value > self.high else -0.6 * PADDING)

    def arrow(self, value: float, lower: str = "down", higher: str = "up") -> str | None:
        """The symbol for a value that lies beyond."""
        return None if self.holds(value) else f"triangle-{higher if value > self.high else lower}"

    def axis(self, title: str) -> Part:
        low, high = self._ends()
        room = PADDING * (high - low)
        return {"title": title, "type": "log" if self.log else "linear", "range": [low - room, high + room]}

    def _scaled(self, value: float) -> float:
        return math.log10(value) if self.log else value

    def _ends(self) -> tuple[float, float]:
        low, high = self._scaled(self.low), self._scaled(self.high)
        room = 0 if low < high else 0.1 * abs(low) or 1
        return low - room, high + room


def beyond(count: int) -> str | None:
    return f"Off the scale, and drawn at its edge: {count:,}." if count else None


def time_unit(longest: float) -> tuple[str, float]:
    """Its name, and its length in seconds."""
    units = (("days", 86_400), ("hours", 3_600), ("minutes", 60))
    return next(((name, size) for name, size in units if longest >= 3 * size), ("seconds", 1))


def moment(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


def first_start(trials: list[Trial]) -> float:
    stamps = (trial.status.start_time or trial.status.completion_time for trial in trials)
    return moment(min(filter(None, stamps)))
