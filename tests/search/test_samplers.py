"""The contract that every sampler keeps, and then each one's own checks."""

import math
import statistics

import numpy as np
import pytest

from halvard import Search
from halvard.search.density import Parzen
from halvard.search.samplers import SAMPLERS
from tests.support.searching import X, counts, drive, restarted, spec

MIXED = [
    {"name": "shift", "type": "float", "min": -2, "max": 2},
    {"name": "lr", "type": "float", "min": 1e-6, "max": 1e-2, "log": True},
    {"name": "width", "type": "int", "min": 1, "max": 512, "log": True},
    {"name": "size", "type": "ordinal", "values": ["s", "m", "l"]},
    {"name": "fixed", "type": "float", "min": 3, "max": 3},
    {"name": "optimizer", "type": "categorical", "values": ["adam", "sgd"]},
    {"name": "momentum", "type": "float", "min": 0, "max": 0.9, "step": 0.3, "when": {"optimizer": ["sgd"]}},
]
every_sampler = pytest.mark.parametrize("sampler", SAMPLERS)


def bowl(job, step):
    params = job.params
    return (params["shift"] - 1) ** 2 + (math.log10(params["lr"]) + 3) ** 2 + (params["optimizer"] == "adam")


@every_sampler
def test_settings_stay_in_the_space_through_failures_and_parallel_trials(sampler):
    def loss(job, step):
        return None if job.trial % 7 == 6 else math.nan if job.trial % 11 == 10 else bowl(job, step)

    jobs = drive(Search(spec(MIXED, sampler, budget={"trials": 40})), loss, workers=4)
    assert len({str(job.params) for job in jobs}) == 40
    for params in (job.params for job in jobs):
        assert -2 <= params["shift"] <= 2 and 1e-6 <= params["lr"] <= 1e-2 and params["fixed"] == 3
        assert params["width"] in range(1, 513) and isinstance(params["width"], int)
        assert params.get("momentum") in ((0.0, 0.3, 0.6, 0.9) if params["optimizer"] == "sgd" else (None,))


@every_sampler
def test_a_small_space_is_tried_once_over_and_ends_well(sampler):
    parameters = [
        {"name": "a", "type": "categorical", "values": ["p", "q", "r"]},
        {"name": "b", "type": "categorical", "values": [1, 2, 3, 4]},
        {"name": "c", "type": "int", "min": 0, "max": 2, "when": {"a": ["r"]}},
    ]
    search = Search(spec(parameters, sampler, budget={"trials": 100}))
    jobs = drive(search, lambda job, step: job.params["b"], workers=4)
    assert len({str(job.params) for job in jobs}) == len(jobs) == 2 * 4 + 4 * 3
    assert (search.ending.reason, search.ending.failed) == ("SpaceExhausted", False)


@every_sampler
def test_a_restart_changes_no_suggestion(sampler):
    whole = drive(Search(spec(MIXED, sampler, budget={"trials": 24})), bowl)
    search = Search(spec(MIXED, sampler, budget={"trials": 24}))
    for expected in whole:
        if expected.trial in (3, 17):
            search = restarted(search)
        assert search.ask() == expected
        search.report(expected.trial, 1, {"loss": bowl(expected, 1)})
        search.finish(expected.trial)


@every_sampler
def test_constant_results_break_nothing(sampler):
    search = Search(spec(MIXED, sampler, budget={"trials": 25}))
    drive(search, lambda job, step: 0.0)
    assert counts(search) == {"Succeeded": 25}


@pytest.mark.parametrize("sampler", sorted(SAMPLERS.keys() - {"grid"}))
def test_first_draws_follow_the_declared_scale_and_the_seed(sampler):
    first = [Search(spec(MIXED, sampler, seed=seed)).ask().params for seed in range(200)]
    assert 80 <= sum(params["lr"] < 1e-4 for params in first) <= 120
    assert 80 <= sum(params["shift"] < 0 for params in first) <= 120


def test_sobol_points_fill_every_bin():
    jobs = drive(Search(spec([X, X | {"name": "y"}], "sobol", budget={"trials": 128})))
    for name in "xy":
        assert {int(job.params[name] * 128) for job in jobs} == set(range(128))


def test_a_grid_over_a_log_scale_has_round_numbers():
    jobs = drive(Search(spec([MIXED[1]], "grid", budget={"trials": 5})), lambda job, step: 1)
    assert [job.params["lr"] for job in jobs] == [1e-6, 1e-5, 1e-4, 1e-3, 1e-2]


def test_parzen_densities_integrate_to_one():
    space = Search(spec([X, MIXED[5]])).history.space
    density = Parzen(space, np.array([[0.02, 0.25], [0.7, 0.75], [np.nan, 0.75]]), 0.1)
    grid = np.array([[x, choice] for x in (np.arange(1000) + 0.5) / 1000 for choice in (0.25, 0.75)])
    assert np.exp(density.log_density(grid)).mean() == pytest.approx(1, abs=1e-4)


def test_tpe_beats_random_search():
    def best(sampler, seed):
        search = Search(spec(MIXED, sampler, seed=seed, budget={"trials": 80}))
        drive(search, bowl, workers=2)
        return search.best.metrics["loss"]

    assert statistics.mean(best("tpe", s) for s in range(8)) < statistics.mean(best("random", s) for s in range(8)) / 2


def test_tpe_steers_away_from_failures():
    batch = {"name": "batch", "type": "categorical", "values": [32, 4096]}
    search = Search(spec([X, batch], "tpe", budget={"trials": 80, "failedTrials": 80}))
    jobs = drive(search, lambda job, step: None if job.params["batch"] == 4096 else job.params["x"])
    assert sum(job.params["batch"] == 4096 for job in jobs[40:]) <= 8
