"""What a setting will cost on a table: a power law in the table's size."""

from __future__ import annotations

import math
from dataclasses import dataclass

from halvard_tasks.contract import Facts


def size(facts: Facts) -> list[float]:
    """The logarithms of the rows, the columns and the outputs."""
    return [math.log(n) for n in (facts["rows"], facts["columns"], facts["classes"] if facts["classes"] > 2 else 1)]


@dataclass(frozen=True)
class Cost:
    laws: list[list[float]]  # for each setting: a constant, then the power of each part of the size
    largest: list[float]  # the size up to which they were measured
    growth: float  # the power beyond that, where what was learned from small tables says little
    error: float  # the factor within which 19 of 20 measurements lay

    def of(self, setting: int, facts: Facts) -> float:
        total, *powers = self.laws[setting]
        for own, most, power in zip(size(facts), self.largest, powers, strict=True):
            total += power * min(own, most) + self.growth * max(own - most, 0)
        return math.exp(total)
