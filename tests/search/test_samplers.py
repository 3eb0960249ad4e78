"""The contract that every sampler keeps."""

import math
import statistics

import pytest

from halvard import Search
from halvard.search.samplers import SAMPLERS
from tests.support.searching import MINIMIZE, X, counts, drive, epochs, restarted, spec

MIXED = [
    {"name": "shift", "type": "float", "min": -2, "max": 2},
    {"name": "lr", "type": "float", "min": 1e-6, "max": 1e-2, "log": True},
    {"name": "width", "type": "int", "min": 1, "max": 512, "log": True},
    {"name": "size", "type": "ordinal", "values": ["s", "m", "l"]},
    {"name": "fixed", "type": "float", "min": 3, "max": 3},
    {"name": "optimizer", "type": "categorical", "values": ["adam", "sgd"]},
    {"name": "momentum", "type": "float", "min": 0, "max": 0.9, "step": 0.3, "when": {"optimizer": ["sgd"]}},
]
TWO_OBJECTIVES = [*MINIMIZE, {"metric": "speed", "direction": "maximize"}]
OF_SCHEDULERS = ("bohb", "priorband")
LEARNERS = ("tpe", "forest", "cmaes", "nsga2", "evolution", "qlearning", "reinforce", *OF_SCHEDULERS)
every_sampler = pytest.mark.parametrize("sampler", [*SAMPLERS, "auto"])


def study(sampler, trials, parameters=MIXED, **rest):
    """Samplers that come with a scheduler get one with a single rung, so that all are put to the same test."""
    rest["budget"] = {"trials": trials, "failedTrials": trials}
    if sampler in OF_SCHEDULERS:
        return Search(spec(parameters, "auto", sampler, **{"fidelity": epochs(2)} | rest))
    manifest = spec(parameters, sampler, **rest)
    if sampler == "nsga2":
        manifest["search"]["population"] = 10
    return Search(manifest)


def bowl(job, step):
    params = job.params
    return (params["shift"] - 0.7) ** 2 + (math.log10(params["lr"]) + 3.4) ** 2 + (params["optimizer"] == "adam")


def settings(search):
    return [trial.params for trial in search.history.records.values()]


@every_sampler
def test_settings_stay_in_the_space_through_failures_outliers_and_parallel_trials(sampler):
    def loss(job, step):
        return {6: None, 8: 1e30, 10: math.nan}.get(job.trial % 11, bowl(job, step))

    drive(search := study(sampler, 36), loss, workers=4)
    assert len(set(map(str, settings(search)))) == 36
    for params in settings(search):
        assert -2 <= params["shift"] <= 2 and 1e-6 <= params["lr"] <= 1e-2 and params["fixed"] == 3
        assert params["width"] in range(1, 513) and isinstance(params["width"], int)
        assert params.get("momentum") in ((0.0, 0.3, 0.6, 0.9) if params["optimizer"] == "sgd" else (None,))


@every_sampler
@pytest.mark.parametrize("kind", ["categorical", "ordinal"])
def test_a_small_space_is_tried_once_over_and_ends_well(sampler, kind):
    parameters = [
        {"name": "a", "type": "categorical", "values": ["p", "q", "r"]},
        {"name": "b", "type": "categorical", "values": [1, 2, 3, 4]},
        {"name": "c", "type": kind, "values": [0, 1, 2], "when": {"a": ["r"]}},
    ]
    jobs = drive(search := study(sampler, 100, parameters), lambda job, step: job.params["b"], workers=4)
    assert len({str(job.params) for job in jobs}) == len(jobs) == 2 * 4 + 4 * 3
    assert (search.ending.reason, search.ending.failed) == ("SpaceExhausted", False)


@every_sampler
def test_a_restart_changes_no_suggestion(sampler):
    whole, search = drive(study(sampler, 24), bowl), study(sampler, 24)
    for expected in whole:
        if expected.trial in (3, 17, 22):
            search = restarted(search)
        assert search.ask() == expected
        search.report(expected.trial, expected.resource or 1, {"loss": bowl(expected, 1)})
        search.finish(expected.trial)


@every_sampler
def test_constant_results_break_nothing(sampler):
    drive(search := study(sampler, 24), lambda job, step: 0.0)
    assert counts(search) == {"Succeeded": 24}


@every_sampler
def test_what_the_user_knows_comes_first_and_what_they_forbid_never_comes(sampler):
    believed = [MIXED[0] | {"prior": {"value": 1.5}}, *MIXED[1:]]
    forbidden = [{"when": {"optimizer": ["sgd"]}, "above": {"lr": 1e-4}}, {"below": {"shift": -1.5}}]
    search = study(sampler, 28, believed, handPicked=[{"shift": -1.25, "size": "l"}], forbidden=forbidden)
    drive(search, bowl, workers=3)
    picked, guessed, *_ = tried = settings(search)
    assert (picked["shift"], picked["size"], guessed["shift"], len(tried)) == (-1.25, "l", 1.5, 28)
    assert not any(p["shift"] < -1.5 or (p["optimizer"] == "sgd" and p["lr"] > 1e-4) for p in tried)


@every_sampler
def test_two_objectives_under_a_limit_at_several_rungs_give_a_feasible_front(sampler):
    def metrics(job, step):
        x, y = job.params["x"], job.params["y"]
        return {"loss": x + y + 1 / step, "memory": 1 - y} | ({"speed": x} if step == 9 else {})

    rest = {"objectives": TWO_OBJECTIVES, "constraints": [{"metric": "memory", "max": 0.6}], "fidelity": epochs(9)}
    drive(search := study(sampler, 30, [X, X | {"name": "y"}], **rest), metrics, workers=3)
    assert search.ending.reason == "BudgetSpent" and search.front
    assert all(best.params["y"] >= 0.4 for best in search.front)


@pytest.mark.parametrize("sampler", ["random", "sobol", *LEARNERS])
def test_first_draws_follow_the_declared_scale_and_the_seed(sampler):
    first = [study(sampler, 20, seed=seed).ask().params for seed in range(100)]
    assert 35 <= sum(params["lr"] < 1e-4 for params in first) <= 65
    assert 35 <= sum(params["shift"] < 0 for params in first) <= 65


@pytest.mark.parametrize("sampler", LEARNERS)
def test_learning_beats_random_search(sampler):
    def typical_best(sampler):
        searches = [study(sampler, 80, seed=seed) for seed in range(5)]
        for search in searches:
            drive(search, bowl, workers=2)
        return statistics.geometric_mean(search.best.score for search in searches)

    assert typical_best(sampler) < typical_best("random") / 2


@pytest.mark.parametrize("sampler", LEARNERS)
@pytest.mark.parametrize("penalty", [None, {"loss": -1, "memory": 2}], ids=["crash", "limit"])
def test_learning_steers_away_from_failures_and_broken_limits(sampler, penalty):
    batch = {"name": "batch", "type": "categorical", "values": [32, 4096]}
    parameters = [X, X | {"name": "y"}, X | {"name": "z"}, batch]
    search = study(sampler, 100, parameters, constraints=[{"metric": "memory", "max": 1}])
    jobs = drive(search, lambda job, _: penalty if job.params["batch"] > 32 else {"loss": job.params["x"], "memory": 0})
    # Chance would give 30. PriorBand leaves half to chance at the first rung, and only avoids crashes there.
    assert sum(job.params["batch"] > 32 for job in jobs[40:]) <= (25 if sampler == "priorband" else 18)


@pytest.mark.parametrize("sampler", LEARNERS)
def test_a_wrong_prior_is_forgiven(sampler):
    parameters = [X | {"name": name, "prior": {"value": 0.95, "confidence": "high"}} for name in "xy"]
    searches = [study(sampler, 70, parameters, seed=seed) for seed in range(3)]
    for search in searches:
        drive(search, lambda job, step: math.hypot(job.params["x"] - 0.2, job.params["y"] - 0.2))
    assert statistics.median(search.best.score for search in searches) < 0.15
