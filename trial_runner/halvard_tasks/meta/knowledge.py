"""What knowledge.json holds, and what follows from it for a new table."""

from __future__ import annotations

import functools
import json
import math
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from halvard_tasks.contract import Facts, Params
from halvard_tasks.meta.costs import Cost
from halvard_tasks.meta.similarity import nearest

FILE = Path(__file__).with_name("knowledge.json")
BUDGETS = (1, 2, 4, 8, 16)  # in trials of a typical cost
REACH = 2  # times the most rows or columns that a known table has
WINNERS, WINNERS_AFTER = 3, 16  # any sooner, they did worse than the portfolio alone
VOTERS, CONFIDENCE = 12, 2.5  # tables, and standard errors


@dataclass(frozen=True)
class Strategy:
    holdout: bool = False
    ensemble: bool = True
    quick: bool = False  # only the QUICK models


QUICK = ("lightgbm", "linear")
STRATEGIES = [Strategy(h, e, q) for h in (False, True) for e in (True, False) for q in (False, True)]  # default first


@dataclass(frozen=True)
class Known:
    name: str
    facts: Facts
    winner: int
    gains: list[list[float]]  # by budget and strategy: how much lower the log of the test loss was than the default's


@dataclass(frozen=True)
class Knowledge:
    settings: list[Params]  # all else refers to them by index
    portfolio: list[int]
    costs: dict[str, Cost]  # of one fold: its `seconds`, and the metrics that may be limited
    tables: list[Known]

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> Knowledge:
        costs = {name: Cost(**cost) for name, cost in stored["costs"].items()}
        return cls(stored["settings"], stored["portfolio"], costs, [Known(**table) for table in stored["tables"]])

    def covers(self, facts: Facts) -> bool:
        return all(facts[n] <= REACH * max(table.facts[n] for table in self.tables) for n in ("rows", "columns"))

    def neighbours(self, facts: Facts) -> list[Known]:
        return [self.tables[index] for index in nearest(facts, [table.facts for table in self.tables])]

    def order(self, facts: Facts, after: int = WINNERS_AFTER) -> list[int]:
        """The portfolio, with the nearest tables' winners `after` its first entries. Their losses are not used."""
        winners = [table.winner for table in self.neighbours(facts)[:WINNERS]]
        return [*dict.fromkeys([*self.portfolio[:after], *winners, *self.portfolio[after:]])]

    def affords(self, setting: int, facts: Facts, most: Facts) -> bool:
        """False only where one fold would cost too much even if the cost model erred as far as it may."""
        return all(
            cost.of(setting, facts) / cost.error <= most.get(name, math.inf) for name, cost in self.costs.items()
        )

    def typical_seconds(self, facts: Facts) -> float:
        """Of one fold."""
        return statistics.median(self.costs["seconds"].of(index, facts) for index in range(len(self.settings)))

    def strategy(self, facts: Facts, trials: float) -> Strategy | None:
        """One that clearly beat the default on the nearest tables, with time for that many typical trials."""
        if not self.covers(facts) or trials > 2 * BUDGETS[-1]:
            return None
        budget = min(BUDGETS, key=lambda budget: abs(math.log(budget / trials)))
        votes = [table.gains[BUDGETS.index(budget)] for table in self.neighbours(facts)[:VOTERS]]
        sure = [
            statistics.fmean(gains) - CONFIDENCE * statistics.stdev(gains) / math.sqrt(len(gains))
            for gains in zip(*votes, strict=True)
        ]
        return STRATEGIES[sure.index(max(sure))] if max(sure) > 0 else None


@functools.cache
def shipped() -> Knowledge:
    return Knowledge.parse(json.loads(FILE.read_text()))
