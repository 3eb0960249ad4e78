import json
import math

import numpy as np
import pytest

from halvard.api.base import Metadata
from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.api.validation import parse_spec
from halvard.insight.preferences import question, summary
from halvard.insight.results import Results
from tests.support.searching import spec

TWO = [{"metric": "a", "direction": "minimize"}, {"metric": "b", "direction": "maximize"}]
F = [[1, -3], [2, -2], [3, -1]]
CURVE = [[100 * x, math.sqrt(x)] for x in np.linspace(0, 1, 21).tolist()]


def results(outcomes, objectives=TWO, sampler="gp", **rest):
    names = [objective["metric"] for objective in objectives]
    trials = [
        Trial(
            metadata=Metadata(name="t"),
            spec={"number": number, "params": {"x": number / len(outcomes)}},
            status={"phase": "Succeeded", "score": values[0], "metrics": dict(zip(names, values, strict=True))},
        )
        for number, values in enumerate(outcomes)
    ]
    written = spec(sampler=sampler, objectives=objectives, **rest)
    return Results(Study(metadata=Metadata(name="s"), spec=parse_spec(written)), trials)


def interview(outcomes, utility, count, kind="trade-offs"):
    answers = []
    while len(answers) < count and (pair := question(results(outcomes, preferences=answers), kind)):
        over, prefer = sorted(pair.values(), key=lambda side: max(map(utility, side)))
        answers.append({"prefer": prefer, "over": over})
    return answers


def test_the_indicators_come_with_their_reference():
    found = summary(results([*F, [4, -4]]))
    assert found["reference"] == {"ideal": [1, -1], "point": pytest.approx([3.2, -3.2])}
    expected = {"hypervolume": 0.46, "spacing": 0, "maximum_spread": math.sqrt(2)}
    assert {name: found["indicators"][name] for name in expected} == pytest.approx(expected)
    assert found["favourite"] is None


def test_bounds_keep_the_reference_still_so_that_a_better_front_scores_better():
    before, after = (summary(results(front), bounds=[[0, 0], [4, -4]]) for front in (F, [*F, [0.5, -3.9]]))
    assert before["reference"] == after["reference"]
    assert after["indicators"]["hypervolume"] > before["indicators"]["hypervolume"]
    assert after["indicators"]["r2"] < before["indicators"]["r2"]
    with pytest.raises(ValueError, match="bounds must be two lists of 2"):
        summary(results(F), bounds=[[0, 0, 0]])


@pytest.mark.parametrize("wanted", [15, 50, 80])
def test_a_few_questions_find_the_favourite(wanted):
    answers = interview(CURVE, lambda outcome: -abs(outcome[0] - wanted), 6)
    found = summary(results(CURVE, preferences=answers))
    assert CURVE[found["favourite"]][0] == pytest.approx(wanted, abs=10.1)
    assert f"trial {found['favourite']}," in found["words"]


def test_no_pair_is_asked_twice_and_none_is_dominated():
    answers = interview([*F, [4, -4]], sum, 10)
    assert sorted(sorted(answer["prefer"] + answer["over"]) for answer in answers) == [F[:2], F[::2], F[1:]]


def test_fronts_are_made_of_the_studys_own_results():
    outcomes = np.random.default_rng(0).random((200, 2)).tolist()
    answers = interview(outcomes, lambda outcome: outcome[1] - outcome[0], 3, "fronts")
    sides = [side for answer in answers for side in answer.values()]
    assert len(sides) == 6
    assert all(len(side) > 1 and all(outcome in outcomes for outcome in side) for side in sides)
    assert "In a front you seem to value" in summary(results(outcomes, preferences=answers))["words"]


@pytest.mark.parametrize("kind", ["trade-offs", "fronts"])
def test_nothing_is_asked_that_could_not_be_used(kind):
    full = [{"prefer": F[:1], "over": F[1:2]}] * 128
    useless = [results([]), results(F[:1]), results([[1], [2]], TWO[:1]), results(CURVE, sampler="tpe")]
    for each in [*useless, results(CURVE, preferences=full)]:
        assert question(each, kind) is None
        json.dumps(summary(each), allow_nan=False)


@pytest.mark.filterwarnings("error")
def test_four_objectives_with_a_constant_and_a_hopeless_value_stay_finite():
    outcomes = [[*row, 7] for row in np.random.default_rng(0).random((30, 3)).tolist()] + [[-1, 1.7e308, 0, 7]]
    four = [{"metric": name, "direction": "minimize"} for name in "abcd"]
    pair = question(results(outcomes, four), "fronts")
    found = summary(results(outcomes, four, preferences=[{"prefer": pair["a"], "over": pair["b"]}]))
    json.dumps(found, allow_nan=False)
    assert found["favourite"] is not None


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match="'trade-offs' or 'fronts'"):
        question(results(F), "points")


def test_the_landmarks_are_the_ends_and_the_bend_whatever_the_units():
    def roles(outcomes):
        return [(each["role"], each["trial"]) for each in summary(results(outcomes))["landmarks"]]

    bent = [[0, -1000], [0.1, -900], [0.2, -150], [0.9, -100], [1, 0], [2, -2000]]
    assert roles(bent) == [("Best a", 0), ("A balance", 2), ("Best b", 4)]
    assert roles([[0, 1], [1, 0]]) == [("Best a and b", 0)]
    assert roles([]) == []
