"""Energy in the simulated world, whose workers measure none, as a workload does not."""

import pytest

from halvard.api.energy import EnergySettings
from halvard.api.template import TrialTemplate
from halvard.control.energy import requests
from tests.control.test_edits import play
from tests.support.searching import MINIMIZE, X, epochs, spec
from tests.support.world import World, study

LEAN = {"metric": "training_joules", "direction": "minimize"}
TRIAL = {"function": "train:main", "image": "a", "gpus": 1, "resources": {"requests": {"cpu": "2500m"}}}
WATTS = 325


def test_100_watts_for_36_seconds():
    assert EnergySettings().grams(100 * 36) == pytest.approx(0.475)
    assert EnergySettings(pue=1.5, grams_per_kwh=100).grams(3.6e6) == 150


@pytest.mark.parametrize("fault", ["killed before", "killed after", "worker lost"])
def test_the_total_is_that_of_the_trials_and_a_restart_counts_nothing_twice(fault):
    subject = spec([X | {"max": 0.9}], scheduler="halving", fidelity=epochs(3), budget={"trials": 4}, trial=TRIAL)
    lost = 0
    for index in range(5, 80, 3):
        world = play(World(study(subject), 0, {index: fault}))
        statuses, total = [trial.status for trial in world.stored.values()], world.study.status.energy
        assert total.joules == pytest.approx(sum(status.joules for status in statuses), abs=0.01)
        assert total.source == "estimate" and "estimated" in total.words
        extra = total.joules - WATTS * sum(status.seconds for status in statuses)
        assert extra > -1 and (extra < 1 or fault == "worker lost")
        lost += extra > 1
    assert lost or fault != "worker lost"


def test_the_grid_and_the_budget_can_be_edited_while_it_runs():
    edit = {"energy": {"gramsPerKwh": 36, "pue": 2}, "budget": {"joules": 2000}}
    world = play(World(study(spec([X | {"max": 0.9}], budget={"trials": 3}, trial=TRIAL)), 0, {8: edit}))
    total = world.study.status.energy
    assert total.grams == pytest.approx(total.joules / 50_000, rel=1e-4)
    assert len(world.stored) > 3 and 1600 < total.joules < 2200 and world.calls.count("trials") == 1


@pytest.mark.parametrize("promotion", ["continue", "resume", "restart"])
def test_energy_as_an_objective_is_what_the_model_took_to_train(promotion):
    subject = spec([X | {"max": 0.9}], scheduler="asha", fidelity=epochs(9, promotion=promotion), trial=TRIAL)
    world = play(World(study(subject | {"objectives": [*MINIMIZE, LEAN], "budget": {"trials": 12}}), 0, {}))
    statuses = [trial.status for trial in world.stored.values()]
    assert {status.phase for status in statuses} == {"Succeeded", "Pruned"} and world.study.status.front
    assert all(rung.metrics["training_joules"] > 0 for status in statuses for rung in status.rungs)
    assert all(assignment.objectives == ["loss"] and assignment.reports_energy for assignment, _ in world.results)
    for status in (status for status in statuses if status.phase == "Succeeded"):
        whole = status.metrics["training_joules"] == pytest.approx(status.joules)
        assert whole == (promotion != "restart")


def pod(**limits):
    return {"template": {"spec": {"containers": [{"name": "a", "resources": {"limits": limits}}]}}}


@pytest.mark.parametrize(
    ("trial", "expected"),
    [
        ({}, (1, 0)),
        ({"nodes": 3, "gpus": 2}, (3, 6)),
        (
            {"perWorker": 4, "resources": {"limits": {"cpu": 8, "nvidia.com/gpu": 1}, "requests": {"cpu": 2}}},
            (0.5, 0.25),
        ),
        ({"resource": {"spec": pod(cpu="$(cores)") | {"parallelism": 2}}}, (2, 0)),
        ({"resource": {"spec": [pod(cpu="500m"), pod(**{"nvidia.com/gpu": "2"}) | {"replicas": 3}]}}, (3.5, 6)),
        ({"resource": {"spec": {"trainer": {"numNodes": 2, "resourcesPerNode": {"requests": {"cpu": 4}}}}}}, (8, 0)),
        ({"resource": {"spec": {"containers": [None, {"resources": 3}], "replicas": "x"}}}, (1, 0)),
    ],
)
def test_requests(trial, expected):
    assert requests(TrialTemplate.model_validate(trial)) == expected
