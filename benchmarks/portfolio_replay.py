"""Replays searches from the records, and judges each kind of knowledge on tables that it was not learned from."""

from dataclasses import replace

import numpy as np

from benchmarks import portfolio_learning as learning
from benchmarks.portfolio_learning import Record
from halvard_tasks.contract import Params
from halvard_tasks.meta.knowledge import BUDGETS, QUICK, STRATEGIES, Knowledge, Known, Strategy
from halvard_tasks.tabular import selection
from halvard_tasks.tabular.policy import STAGES
from halvard_tasks.tabular.scores import Array

ROUNDS = 20
THRIFT = 0.5
SHUFFLES = 5


def replay(
    record: Record, known: Knowledge, order: list[int], budget: int, strategy: Strategy = STRATEGIES[0]
) -> float:
    """The log of the test loss, after as much of `order` as ends within the budget. The first trial always does."""
    order = [at for at in order if not strategy.quick or known.settings[at]["model"] in QUICK]
    ends = np.cumsum(record.costs["seconds"][order]) * (1 if strategy.holdout else STAGES)
    done = order[: max(1, (ends <= budget * STAGES * known.typical_seconds(record.facts)).sum())]
    valid, test = (record.held_valid, record.held_test) if strategy.holdout else (record.valid, record.test)
    weights = selection.greedy(valid[done], bool(record.facts["classes"]), ROUNDS if strategy.ensemble else 1)
    return float(np.log(record.loss(weights @ test[done])))


def curve(record: Record, known: Knowledge, order: list[int]) -> Array:
    return np.array([replay(record, known, order, budget) for budget in BUDGETS])


def openers(records: list[Record], settings: list[Params]) -> list[int]:
    """The quicker half of plain boosting, which takes any table as it is and can stop at any tree."""
    plain = [at for at, setting in enumerate(settings) if setting.get("lightgbm.trees") == "plain"]
    plain.sort(key=lambda at: sum(np.log(record.costs["seconds"][at]) for record in records))
    return plain[: (len(plain) + 1) // 2]


def learn(records: list[Record], settings: list[Params]) -> Knowledge:
    """Its tables have no gains yet."""
    portfolio = learning.greedy(records, openers(records, settings), learning.BLENDED, THRIFT)
    costs = {name: learning.cost(records, settings, name) for name in records[0].costs}
    tables = [Known(record.name, record.facts, int(record.losses.argmin()), []) for record in records]
    return Knowledge(settings, portfolio, costs, tables)


def left_out(records: list[Record], settings: list[Params]) -> list[Knowledge]:
    """For each table, what the others teach."""
    return [learn([other for other in records if other is not record], settings) for record in records]


def gains(record: Record, known: Knowledge) -> list[list[float]]:
    losses = np.array([[replay(record, known, known.order(record.facts), b, s) for s in STRATEGIES] for b in BUDGETS])
    return list((losses[:, :1] - losses).round(3).tolist())


def with_gains(known: Knowledge, found: dict[str, list[list[float]]]) -> Knowledge:
    return replace(known, tables=[replace(table, gains=found[table.name]) for table in known.tables])


def contest(record: Record, others: list[Record], known: Knowledge, groups: dict[str, list[int]]) -> dict[str, Array]:
    """Each way to order the first trials."""
    first, rng = openers(others, known.settings), np.random.default_rng(0)
    orders = {
        "starters": groups["starters"],
        "single": learning.greedy(others, first, learning.ALONE, 0),
        "portfolio": known.portfolio,
        "warm": known.order(record.facts),
        "warm early": known.order(record.facts, after=4),
    }
    drawn = [curve(record, known, rng.permutation(groups["random"]).tolist()) for _ in range(SHUFFLES)]
    return {name: curve(record, known, order) for name, order in orders.items()} | {"random": np.mean(drawn, axis=0)}
