"""The meta-knowledge: how it is learned, and what it advises."""

import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import portfolio_learning as learning
from halvard.api.parameters import Parameter
from halvard_tasks.contract import Facts, Means
from halvard_tasks.meta.advice import Advice
from halvard_tasks.meta.knowledge import BUDGETS, QUICK, STRATEGIES, WINNERS_AFTER, Knowledge, Strategy, shipped
from halvard_tasks.tabular import policy, space
from halvard_tasks.tabular.starters import starters

FACTS = shipped().tables[0].facts
HUGE = FACTS | {"rows": 1e6, "columns": 1000}


def record(errors: list[list[float]], seconds: list[float], **facts: float) -> learning.Record:
    lines = np.array(errors, float)
    return learning.Record("", {"classes": 0} | facts, lines, lines, lines, lines, {"seconds": np.array(seconds)})


def means(seconds: float | None, **limits: float) -> Means:
    return Means(seconds, None, 2, limits)


def voting(gains: list[float], strategy: Strategy) -> Knowledge:
    """On these tables in turn, `strategy` gained that much at every budget."""
    votes = [[[gain * (each == strategy) for each in STRATEGIES]] * len(BUDGETS) for gain in gains]
    return replace(shipped(), tables=[replace(shipped().tables[0], gains=vote) for vote in votes])


def test_the_portfolio_begins_with_the_best_on_average() -> None:
    records = [record([[0], [1], [0.4]], [1, 1, 1]), record([[1], [0], [0.4]], [1, 1, 1])]
    assert learning.greedy(records, [0, 1, 2], learning.ALONE, 0) == [2, 0, 1]


def test_a_portfolio_for_the_ensemble_prefers_opposite_errors_and_a_thrifty_one_the_cheaper() -> None:
    records = [record([[1], [0.9], [-2], [-2]], [1, 1, 9, 1])]
    assert learning.greedy(records, [0], learning.ALONE, 0)[1] == 1
    assert learning.greedy(records, [0], learning.BLENDED, 0)[1] == 2
    assert learning.greedy(records, [0], learning.BLENDED, 0.5)[1] == 3


def test_time_follows_its_law_among_known_sizes_and_is_linear_beyond() -> None:
    records = [record([[0]], [rows**0.5], rows=rows, columns=10) for rows in (10, 100, 1000, 10_000)]
    cost = learning.cost(records, [{"model": "linear"}], "seconds")
    facts: Facts = {"rows": 400, "columns": 10, "classes": 0}
    assert cost.of(0, facts) == pytest.approx(20, rel=0.02)
    assert cost.of(0, facts | {"rows": 1e6, "columns": 1000}) == pytest.approx(100 * 100 * 100, rel=0.05)


def test_a_known_table_retrieves_its_own_winner_first() -> None:
    known = shipped()
    for table in known.tables:
        assert known.order(table.facts, after=0)[0] == table.winner
        order = known.order(table.facts)
        assert table.winner in order[: WINNERS_AFTER + 1]
        assert len(order) == len(set(order))


def test_every_stored_setting_is_within_the_space() -> None:
    parameters = {each["name"]: Parameter.model_validate(each) for each in space.PARAMETERS}
    for stored in shipped().settings:
        assert not any(parameters[name].objection(value) for name, value in stored.items())


@pytest.mark.parametrize("facts", [FACTS, HUGE, FACTS | {"rows": 10, "columns": 1}, FACTS | {"classes": 500}])
@pytest.mark.parametrize("given", [means(1), means(30), means(None), means(30, model_mb=1e-9, fairness_gap=0.1)])
def test_any_table_opens_with_plain_boosting(facts: Facts, given: Means) -> None:
    guidance = space.guide({}, facts, given)
    assert guidance.first[0]["lightgbm.trees"] == "plain"
    assert set(QUICK) <= set(guidance.only["model"])


def test_a_plan_follows_the_portfolio_and_what_the_user_asked_for() -> None:
    known = shipped()
    for planned, at in zip(policy.plan({}, FACTS, means(None)).first[:8], known.order(FACTS)[:8], strict=True):
        assert known.settings[at].items() <= planned.items()
    assert policy.plan({"validation": "cv"}, FACTS, means(0.3)).folds == policy.STAGES
    assert space.guide({"models": ["knn"]}, FACTS, means(1, inference_ms=1e-9)).first[0]["model"] == "knn"


def test_slow_models_and_large_ones_are_left_out_only_when_they_cannot_fit() -> None:
    usual = ["lightgbm", "linear", "mlp", "extra_trees", "net"]
    assert Advice(shipped(), FACTS, means(600), 5).models(usual) == usual
    assert Advice(shipped(), HUGE, means(30), 1).models(usual) == ["lightgbm", "linear", "net"]
    assert "extra_trees" not in Advice(shipped(), FACTS, means(600, model_mb=0.001), 5).models(usual)


def test_the_default_is_left_only_on_clear_evidence_that_applies() -> None:
    other = Strategy(holdout=True, quick=True)
    clear, short = voting([0.02, 0.03] * 6, other), means(10 * shipped().typical_seconds(FACTS))
    advice = Advice(clear, FACTS, short, 5)
    assert (advice.folds, advice.models(["linear", "svm"])) == (1, ["linear"])
    assert Advice(voting([0.3, -0.2] * 6, other), FACTS, short, 5).strategy == Strategy()
    assert Advice(clear, FACTS, replace(short, trials=3), 5).strategy == Strategy()
    assert clear.strategy(FACTS, math.inf) is None
    assert clear.strategy(HUGE, 2) is None
    assert Advice(clear, HUGE, short, 5).first(starters(HUGE)) == starters(HUGE)


def test_advice_needs_only_the_standard_library() -> None:
    code = "import sys, halvard_tasks.tabular.space; assert not {'numpy', 'pandas', 'torch'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
