import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from halvard import Search
from halvard.api.validation import parse_spec
from halvard.search import indicators, pareto
from halvard.search.taste import Opinions, Scale, Taste, learn
from halvard.search.taste.utility import INDICATORS, measures, merits
from tests.support.searching import X, drive, epochs, restarted, spec

F = np.array([[1.0, 3], [2, 2], [3, 1]])
TWO = [{"metric": "cost", "direction": "minimize"}, {"metric": "gain", "direction": "maximize"}]
SIGNS = np.array([1, -1])
PLANE = [X, X | {"name": "y"}]


def bulging(x):
    return [100 * x, math.sqrt(x)]


def hollow(x):
    return [100 * x, x**2]


def answers(outcome, wanted):
    """From a user who likes a setting the more, the nearer it is to this one."""
    others = [wanted + step for step in (-0.6, -0.3, -0.15, 0.15, 0.3, 0.6) if 0 <= wanted + step <= 1]
    return [{"prefer": [outcome(wanted)], "over": [outcome(other)]} for other in others]


def training(outcome):
    def metrics(job, step):
        cost, gain = outcome(job.params["x"])
        done = step / 9 if job.resource else 1
        return {"cost": cost * done, "gain": gain * done**0.3 - 0.3 * (job.params["y"] - 0.3) ** 2}

    return metrics


def two(trials=20, **rest):
    return spec(PLANE, "gp", objectives=TWO, budget={"trials": trials}, **rest)


def random_front(rng):
    points = rng.random((rng.integers(4, 30), 2))
    return points[pareto.front(points)]


def compared(fronts, utility):
    ordered = (sorted(pair, key=utility, reverse=True) for pair in zip(fronts[::2], fronts[1::2], strict=True))
    return [{"prefer": (SIGNS * a).tolist(), "over": (SIGNS * b).tolist()} for a, b in ordered]


def test_the_indicators_have_their_known_values():
    assert pareto.hypervolume(F, np.array([4, 4])) == 6
    assert indicators.spacing(F) == 0
    assert indicators.spacing(np.array([[0.0, 4], [1, 3], [4, 0]])) == pytest.approx(np.std([2, 2, 6]))
    assert indicators.maximum_spread(F) == pytest.approx(math.sqrt(8))
    # The least Chebyshev distance to the ideal, which is sometimes called R2, would be 2.
    assert indicators.r2(F, np.array([[1, 0], [0.5, 0.5], [0, 1]])) == 1


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(2, 4).flatmap(lambda m: arrays(int, (8, m), elements=st.integers(-2, 12))), st.integers(0, 99))
def test_a_gain_is_the_difference_in_utility(points, seed):
    losses = points / 10
    weights = np.random.default_rng(seed).dirichlet(np.full(len(merits(losses)), 0.5))
    taste, old, new = Taste(Scale.of(losses[:3]), weights), losses[:5], losses[5:]
    expected = [taste.utility(np.vstack([old, point])) - taste.utility(old) for point in new]
    assert taste.gains(old)(new) == pytest.approx(expected, abs=1e-9)
    assert taste.alone(new) == pytest.approx([taste.utility(point[None]) for point in new])


USERS = {
    **{name: lambda front, at=at: merits(front)[at] for at, name in enumerate(INDICATORS)},
    "blend": lambda front: measures(front)["hypervolume"] + 0.3 * measures(front)["maximum_spread"],
    "linear": lambda front: -(front @ [0.8, 0.2]).min(),
}


@pytest.mark.parametrize("slips", [0, 4])
@pytest.mark.parametrize("user", USERS)
def test_a_users_ordering_of_unseen_fronts_is_recovered(user, slips):
    rng, utility = np.random.default_rng(0), USERS[user]
    fronts = [front for front in (random_front(rng) for _ in range(300)) if len(front) > 2]
    given = compared(fronts[:60], utility)
    given[:slips] = [{"prefer": answer["over"], "over": answer["prefer"]} for answer in given[:slips]]
    taste = learn(parse_spec(two(preferences=given)))
    true, learned = (np.diff([*map(judge, fronts[60:160])]) for judge in (utility, taste.utility))
    assert np.mean(np.sign(true) == np.sign(learned)) >= 0.8


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(arrays(float, (2, 2, 2), elements=st.floats(allow_nan=False, allow_infinity=False)), min_size=1))
@pytest.mark.filterwarnings("error")
def test_any_answers_give_a_finite_taste_that_prefers_what_dominates(pairs):
    taste = learn(parse_spec(two(preferences=[{"prefer": a.tolist(), "over": b.tolist()} for a, b in pairs])))
    better, worse = taste.alone(np.array([[0.0, 0], [1, 1]]))
    assert math.inf > better >= worse > -math.inf


def test_answers_that_contradict_each_other_cancel():
    sound = answers(bulging, 0.7)
    clash = [{"prefer": [bulging(a)], "over": [bulging(b)]} for a, b in ((0.1, 0.4), (0.4, 0.1))]
    opinions, grid = Opinions(parse_spec(two(preferences=sound + clash))), np.linspace(0, 1, 21)
    favourite = grid[opinions.taste().alone(SIGNS * [*map(bulging, grid)]).argmax()]
    assert favourite == pytest.approx(0.7, abs=0.11)
    assert opinions.explained() == len(sound) + 1


@pytest.mark.parametrize(("outcome", "wanted"), [(bulging, 0.2), (bulging, 0.7), (hollow, 0.6)])
def test_answers_given_while_it_runs_draw_the_search_to_that_part_of_the_front(outcome, wanted):
    def near(preferences):
        search = Search(two(10))
        drive(search, training(outcome))
        search.update(parse_spec(two(22, preferences=preferences)))
        return sum(abs(job.params["x"] - wanted) < 0.15 for job in drive(search, training(outcome)))

    assert near(answers(outcome, wanted)) >= 9
    assert near([]) <= 6


def test_answers_about_fronts_raise_what_the_user_values_in_the_studys_front():
    rng = np.random.default_rng(0)
    fronts = [np.array([bulging(x) for x in np.sort(rng.random(5))]) * SIGNS for _ in range(40)]

    def utility(front):
        return -float(indicators.spacing(front / [100, 1]))

    def reached(preferences, seed):
        search = Search(two(16, seed=seed, preferences=preferences))
        drive(search, training(bulging))
        return utility(SIGNS * np.array([[*found.metrics.values()] for found in search.front]))

    guided, plain = (np.mean([reached(given, seed) for seed in range(3)]) for given in (compared(fronts, utility), []))
    assert guided > plain


def test_a_restarted_search_decides_as_the_old_one_would_have():
    search = Search(two(9))
    drive(search, training(bulging))
    search.update(parse_spec(two(12, preferences=answers(bulging, 0.7))))
    again = restarted(search)
    assert [job.params for job in drive(again, training(bulging))] == [
        pytest.approx(job.params) for job in drive(search, training(bulging))
    ]


def test_the_best_stays_by_the_first_objective_and_answers_can_be_taken_back():
    search = Search(two(10, preferences=answers(bulging, 0.7)))
    drive(search, training(bulging))
    assert search.best.metrics["cost"] == min(trial.metrics["cost"] for trial in search.history.records.values())
    search.update(parse_spec(two(10)))
    assert search.taste is None


def test_a_rung_puts_first_what_will_end_where_the_user_prefers():
    """At the first rung both objectives are far from the values that the answers speak of."""
    fields = {"scheduler": "asha", "fidelity": epochs(9)}
    picks = [{"x": x, "y": 0.3} for x in (0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1)]
    search = Search(two(8, handPicked=picks, **fields))
    drive(search, training(bulging))

    def first():
        return search.history.records[next(iter(search.history.rungs[1]))].params["x"]

    assert first() == 0
    search.update(parse_spec(two(8, preferences=answers(bulging, 0.4), **fields)))
    assert first() == 0.4


@pytest.mark.parametrize("scheduler", ["asha", "adaptive", "hyperband"])
def test_under_pruning_the_preferred_trade_off_is_trained_in_full(scheduler):
    search = Search(two(24, scheduler=scheduler, fidelity=epochs(9), preferences=answers(bulging, 0.4)))
    drive(search, training(bulging), workers=3)
    assert min(abs(found.params["x"] - 0.4) for found in search.front) < 0.1
