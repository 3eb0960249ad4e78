"""The default search as a whole."""

import random
import statistics
import sys

import pytest

from halvard import Search
from halvard.search.samplers import gp
from tests.support.searching import X, counts, drive, epochs, spec

PLANE = [X, X | {"name": "y"}]
CUBE = [X | {"name": name} for name in "xyzw"]
TWO = [{"metric": name, "direction": "minimize"} for name in ("loss", "cost")]


def distance(params, to=0.3):
    return sum((value - to) ** 2 for value in params.values())


def learning(job, step):
    return distance(job.params) + 1 / step


def winners(loss, sampler="auto", seeds=3, workers=2, **fields):
    found = []
    for seed in range(seeds):
        study = spec(CUBE, sampler, seed=seed, **{key: value for key, value in fields.items() if key != "search"})
        study["search"] |= fields.get("search", {})
        drive(search := Search(study), loss, workers)
        found.append(search.best)
    return found


def regret(bests):
    return statistics.mean(distance(best.params) for best in bests)


@pytest.mark.parametrize("acquisition", ["logei", "pi", "lcb", "mes"])
def test_each_acquisition_beats_random_search(acquisition):
    ours = winners(learning, budget={"trials": 30}, search={"acquisition": acquisition})
    assert regret(ours) < regret(winners(learning, "random", budget={"trials": 30})) / 4


@pytest.mark.parametrize("promotion", ["continue", "resume", "restart"])
def test_a_fidelity_beats_random_search_with_three_times_the_budget(promotion):
    ours = winners(learning, fidelity=epochs(9, promotion=promotion), budget={"fullTrainings": 10})
    assert regret(ours) < regret(winners(learning, "random", budget={"trials": 30})) / 4


def test_rungs_that_mislead_are_found_out():
    def loss(job, step):
        return distance(job.params) if step == 9 else 1 + distance(job.params, to=0.9)

    misled = winners(loss, fidelity=epochs(9), budget={"fullTrainings": 30})
    assert regret(misled) < regret(winners(learning, "random", budget={"trials": 30})) / 4


@pytest.mark.parametrize("budget", [{"trials": 1}, {"trials": 3}, {"fullTrainings": 1}, {"fullTrainings": 5}])
@pytest.mark.parametrize("workers", [1, 8])
def test_a_tiny_budget_and_meaningless_results_still_give_a_winner(budget, workers):
    def loss(job, step):
        return random.Random(str(job.params)).random() + 1 / step

    assert all(winners(loss, seeds=5, workers=workers, fidelity=epochs(9), budget=budget))


@pytest.mark.parametrize("method", ["ehvi", "parego"])
def test_two_objectives_reach_their_front(method):
    def losses(job, step):
        return {"loss": distance(job.params, 0.2), "cost": distance(job.params, 0.8)}

    study = spec(PLANE, "auto", objectives=TWO, budget={"trials": 30})
    study["search"]["multiObjective"] = method
    drive(search := Search(study), losses, 2)
    assert len(search.front) >= 10
    assert statistics.median(abs(best.params["x"] - best.params["y"]) for best in search.front) < 0.08


def test_ties_on_two_objectives_are_not_defeats():
    search = Search(spec(PLANE, "auto", objectives=TWO, fidelity=epochs(9), budget={"trials": 30}))
    drive(search, lambda job, step: {"loss": 1, "cost": 1})
    assert counts(search)["Succeeded"] > 3


def test_it_finds_the_edge_of_a_constraint():
    def loss(job, step):
        return {"loss": distance(job.params), "size": job.params["x"]}

    bests = winners(loss, constraints=[{"metric": "size", "min": 0.7}], budget={"trials": 35})
    assert all(0.7 <= best.params["x"] < 0.73 and best.score < 0.2 for best in bests)


@pytest.mark.filterwarnings("error")
def test_failures_and_blown_up_runs_hide_nothing():
    def loss(job, step):
        x, y = job.params["x"], job.params["y"]
        return None if x > 0.7 else sys.float_info.max if y > 0.8 else distance(job.params)

    assert regret(winners(loss, budget={"trials": 45, "failedTrials": 20})) < 0.02


def test_a_long_study_keeps_closing_in():
    search = Search(spec([X | {"prior": {"value": 0.9}}, PLANE[1]], "auto", budget={"trials": 300}))
    drive(search, lambda job, step: distance(job.params), 2)
    assert search.best.score < 1e-7


def test_a_long_study_leaves_a_false_valley():
    def loss(job, step):
        return sum(min((value - 0.55) ** 2 + 0.1, 30 * (value - 0.08) ** 2) for value in job.params.values())

    assert all(best.score < 0.1 for best in winners(loss, seeds=2, budget={"trials": 600}))


def test_full_trainings_keep_clear_of_the_extremes_that_short_runs_favour(monkeypatch):
    def loss(job, step):
        return distance(job.params, 0.45) if step == 27 else distance(job.params, 0.45 + (27 - step) / 40) + 1 / step

    def score():
        return statistics.mean(best.score for best in winners(loss, fidelity=epochs(), budget={"fullTrainings": 10}))

    wary = score()
    monkeypatch.setattr(gp, "FEW_IN_FULL", 0)
    assert wary < 0.8 * score()


def test_under_a_deadline_the_first_trial_is_trained_in_full():
    search = Search(spec(PLANE, "auto", fidelity=epochs(9, promotion="resume"), budget={"duration": "1h"}))
    assert [search.ask().resource for _ in range(3)] == [9, 1, 1]


def test_near_a_deadline_it_chooses_what_can_still_finish():
    search = Search(spec(PLANE, "auto", budget={"duration": "1h"}))
    for _ in range(12):
        job = search.ask()
        search.report(job.trial, None, {"loss": job.params["x"] - job.params["y"]})
        search.charge(job.trial, 100 ** job.params["y"])
        search.finish(job.trial)
    search.update(elapsed=3590)
    assert search.best.params["y"] > 0.9 and 100 ** search.ask().params["y"] < 15


def test_a_deadline_favours_quick_settings():
    def quick_share(budget):
        search = Search(spec(PLANE, "auto", budget={"trials": 60} | budget))
        for _ in range(30):
            job = search.ask()
            search.report(job.trial, None, {"loss": (job.params["x"] - 0.3) ** 2})
            search.charge(job.trial, 1000 ** job.params["y"])
            search.finish(job.trial)
        return statistics.mean(trial.params["y"] < 0.3 for trial in search.history.records.values())

    assert quick_share({"duration": "100h"}) > quick_share({}) + 0.15


@pytest.mark.parametrize(("tolerance", "reason"), [(0.02, "Converged"), (1e-12, "BudgetSpent")])
def test_it_stops_by_itself_once_the_likely_gain_is_too_small(tolerance, reason):
    search = Search(spec(PLANE, "auto", budget={"trials": 60, "untilConverged": {"tolerance": tolerance}}))
    drive(search, learning, 2)
    assert search.ending.reason == reason and distance(search.best.params) < 0.02
    assert (len(search.history) < 60) == (reason == "Converged")


def test_the_noise_is_the_default_tolerance():
    noise = random.Random(0)
    search = Search(spec([X], "auto", budget={"trials": 150, "untilConverged": {}}))
    drive(search, lambda job, step: distance(job.params) + noise.gauss(0, 0.02))
    assert search.ending.reason == "Converged" and len(search.history) < 150


@pytest.mark.parametrize(
    ("fields", "chosen"),
    [
        ({}, ("gp", "none")),
        ({"fidelity": epochs()}, ("gp", "adaptive")),
        ({"fidelity": epochs(), "parameters": [X | {"step": 0.1}]}, ("gp", "asha")),
        ({"fidelity": epochs(), "scheduler": "bohb"}, ("bohb", "bohb")),
        ({"instances": {"name": "fold", "values": [0, 1]}}, ("gp", "racing")),
    ],
)
def test_what_auto_chooses(fields, chosen):
    choice = Search(spec(sampler="auto", **fields)).choice
    assert (choice.sampler, choice.scheduler) == chosen and choice.why


def test_a_favourite_that_loses_by_a_hair_does_not_end_pruning():
    search = Search(spec(CUBE, "auto", fidelity=epochs(9), budget={"trials": 40}))

    def loss(job, step):
        return 1e-4 * (distance(job.params) + (job.trial > 6)) if step == 9 else distance(job.params)

    drive(search, loss)
    assert not search.scheduler.misled and counts(search)["Pruned"] >= 20
