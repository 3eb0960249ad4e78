"""Several objectives, and constraints."""

import math

import pytest

from halvard import Search
from halvard.api import results
from halvard.api.validation import parse_spec
from halvard.search.goals import Goals
from halvard.search.ranking import MOST_COMPARED, ParetoRanking
from tests.support.searching import MINIMIZE, X, counts, drive, epochs, restarted, spec, stored

TWO = [*MINIMIZE, {"metric": "speed", "direction": "maximize"}]
SMALL = [{"metric": "size", "max": 0.5}]
WASTE = X | {"name": "waste"}
PRUNERS = [("asha", "continue"), *((s, p) for s in ("asha", "hyperband") for p in ("resume", "restart"))]


def trade_off(job, step):
    """Every x is on the front, if nothing is wasted."""
    x, waste = job.params["x"], job.params.get("waste", 0)
    return {"loss": x + waste + 1 / step, "speed": x - waste}


def best_is_too_big(job, step):
    return {"loss": job.params["x"] + 1 / step, "size": 1 - job.params["x"]}


def succeeded(search):
    return list(search.history.phases["Succeeded"].values())


def rung(*points):
    ranking = ParetoRanking(Goals(parse_spec(spec(objectives=TWO, constraints=SMALL))))
    for number, point in enumerate(points):
        ranking.add(number, dict(zip(("loss", "speed", "size"), point, strict=False)))
    return ranking


def test_goals_turn_metrics_into_losses_and_relative_excesses():
    goals = Goals(parse_spec(spec(objectives=TWO, constraints=[{"metric": "size", "min": 0, "max": 10}])))
    assert goals.losses({"loss": 1, "speed": 2}) == [1, -2]
    assert math.isnan(goals.losses({"loss": 1})[1])
    assert [goals.violation({"size": size}) for size in (-2, 0, 10, 15)] == [2, 0, 0, 0.5]
    assert goals.violation({}) == 0


def test_an_infeasible_trial_comes_last_and_pushes_none_off_the_front():
    assert list(rung((0, 2.5, 2), (1, 1, 0), (2, 2, 0), (3, 3, 0), (4, 3, 0), (9, 0, 1))) == [1, 3, 2, 4, 5, 0]


def test_one_trial_that_lacks_an_objective_neither_hides_it_nor_is_stopped_for_it():
    ranking = rung((1, 1), (2, 0), (3, 3), (4,))
    assert list(ranking) == [0, 2, 1, 3]
    assert ranking.ahead(3, {"loss": 4}) == 0


def test_a_large_rung_still_has_its_front_first():
    points = [(n + 1, n - 1) for n in range(2 * MOST_COMPARED)] + [(n, n) for n in range(0, 2 * MOST_COMPARED, 2)]
    order = list(rung(*points))
    assert sorted(order) == list(range(len(points)))
    assert set(order[:MOST_COMPARED]) == set(range(2 * MOST_COMPARED, len(points)))


@pytest.mark.parametrize(("scheduler", "promotion"), PRUNERS)
def test_pruning_keeps_both_ends_of_the_front(scheduler, promotion):
    fidelity = epochs(9, promotion=promotion)
    search = Search(spec([X, WASTE], scheduler=scheduler, objectives=TWO, fidelity=fidelity, budget={"trials": 90}))
    drive(search, trade_off, workers=3)
    assert counts(search)["Pruned"] > 45
    along = [result.params["x"] for result in search.front]
    assert min(along) < 0.25 and max(along) > 0.75
    assert search.best == search.front[0]
    assert restarted(search).front == search.front


@pytest.mark.parametrize(("scheduler", "promotion"), PRUNERS)
def test_an_objective_and_a_constraint_may_come_only_at_the_end(scheduler, promotion):
    def late(job, step):
        return {"loss": job.params["x"] + 1 / step} | ({"speed": job.params["x"], "size": 0} if step == 9 else {})

    fidelity = epochs(9, promotion=promotion)
    search = Search(spec(scheduler=scheduler, objectives=TWO, constraints=SMALL, fidelity=fidelity))
    drive(search, late)
    assert counts(search).keys() == {"Succeeded", "Pruned"}
    assert {result.trial for result in search.front} == {trial.number for trial in succeeded(search)}


def test_objectives_in_separate_reports_both_count_in_pruning():
    search = Search(spec([X, WASTE], scheduler="asha", objectives=TWO, fidelity=epochs(9), budget={"trials": 90}))
    while job := search.ask():
        for step in range(1, 10):
            if not all(search.report(job.trial, step, {name: value}) for name, value in trade_off(job, step).items()):
                break
        search.finish(job.trial)
    assert counts(search)["Pruned"] > 45
    assert max(result.params["x"] for result in search.front) > 0.75


def test_a_constrained_metric_may_follow_without_a_step():
    search = Search(spec(constraints=SMALL, budget={"trials": 3}))
    for loss, rest in ((1, {"size": 0.6}), (2, {"size": 0.5}), (0, {})):
        job = search.ask()
        search.report(job.trial, 1, {"loss": loss})
        search.report(job.trial, None, rest)
        search.finish(job.trial)
    assert search.best.trial == 1
    assert "without giving size" in search.history.records[2].cause.message


@pytest.mark.parametrize("sampler", ["random", "tpe"])
@pytest.mark.parametrize("more", [{}, {"scheduler": "asha", "fidelity": epochs(9)}], ids=["full", "pruned"])
def test_an_infeasible_trial_never_wins(sampler, more):
    search = Search(spec(sampler=sampler, constraints=SMALL, budget={"trials": 40}, **more))
    drive(search, best_is_too_big)
    assert search.best.params["x"] == min(t.params["x"] for t in succeeded(search) if t.params["x"] >= 0.5) < 0.6
    assert restarted(search).best == search.best


def test_a_study_with_no_feasible_trial_fails_and_names_the_nearest():
    search = Search(spec(objectives=[MINIMIZE[0] | {"goal": 9}], constraints=[{"metric": "size", "max": -1}]))
    nearest = max(drive(search, best_is_too_big), key=lambda job: job.params["x"])
    assert (search.best, search.front, counts(search)) == (None, [], {"Succeeded": 20})
    assert (search.ending.reason, search.ending.failed) == ("NoFeasibleTrial", True)
    assert f"trial {nearest.trial}," in search.ending.message


@pytest.mark.parametrize(("loss", "speed", "last"), [(2, None, 0), (None, 5, 1), (2, 5, 2), (2, 9, 3)])
def test_one_trial_must_reach_every_goal(loss, speed, last):
    outcomes = [(1, 1), (3, 9), (2, 5), (0, 0)]
    search = Search(spec(objectives=[TWO[0] | {"goal": loss}, TWO[1] | {"goal": speed}], budget={"trials": 4}))
    jobs = drive(search, lambda job, _: dict(zip(("loss", "speed"), outcomes[job.trial], strict=True)))
    assert (jobs[-1].trial, search.ending.reason) == (last, "BudgetSpent" if last == 3 else "GoalReached")


def test_a_long_front_is_bounded_and_keeps_its_ends():
    search = Search(spec(objectives=TWO, budget={"trials": 100}))
    tried = sorted(job.params["x"] for job in drive(search, trade_off))
    for front in (search.front, results.thinned(results.front(search.spec, ranked(search)))):
        along = [result.params["x"] for result in front]
        assert (len(along), along[0], along[-1]) == (32, tried[0], tried[-1])
        assert along == sorted(along)


def test_stored_trials_are_ranked_as_the_search_ranks_them():
    def coarse(job, step):
        return {name: round(value, 1) for name, value in (trade_off(job, step) | {"size": job.trial % 3 / 2}).items()}

    search = Search(spec([X, WASTE], objectives=TWO, constraints=SMALL, budget={"trials": 200}))
    drive(search, coarse)
    assert results.front(search.spec, ranked(search)) == search.front
    assert ranked(search)[0] == search.best == search.front[0]


def test_a_tie_on_the_first_objective_goes_to_the_second():
    search = Search(spec(objectives=TWO, budget={"trials": 3}))
    drive(search, lambda job, _: {"loss": 1, "speed": job.trial})
    assert [search.best] == search.front
    assert search.best.trial == 2


def ranked(search):
    trials = stored(search)
    for trial in trials:
        trial.status.score = trial.status.metrics["loss"]
    return results.ranked(search.spec, trials)
