"""Edits and publishing, in the simulated world."""

import json
import random

import pytest

from halvard.control.ledger import ENDED
from tests.support import virtual_time
from tests.support.searching import X, epochs, spec
from tests.support.world import FAULTS, World, study

A, B, C = ({"trial": {"function": "train:main", "image": image}} for image in "abc")
NARROW = {"parameters": [X | {"min": 0.45, "max": 0.9}]}
PLAIN = spec([X | {"max": 0.9}], budget={"trials": 4}, parallelism=2, publish={"configMap": "best"}, **A)
PAUSING = PLAIN | spec([X | {"max": 0.9}], scheduler="halving", budget={"trials": 6}, fidelity=epochs(3))


def play(world):
    virtual_time.run(world.run())
    assert not world.objections and not world.workers, world.faults
    assert all(trial.status.phase in ENDED for trial in world.stored.values()), world.faults
    return world


def of(world, revision):
    return [trial for trial in world.stored.values() if trial.spec.revision == revision]


def check_last_revision(world, image):
    status = world.study.status
    trials = of(world, status.revision)
    assert status.phase == "Succeeded" and len(trials) == world.study.spec.budget.trials, world.faults
    assert sum(status.trials.dump().values()) == len(trials)
    assert {world.images[trial.spec.number] for trial in trials if trial.status.metrics} == {image}, world.faults
    assert status.best.trial in [trial.spec.number for trial in trials]
    summary = json.loads(world.published["trial.json"])
    assert (summary["trial"], summary["revision"]) == (status.best.trial, status.revision)
    assert float(world.published["x"]) == status.best.params["x"]


@pytest.mark.parametrize("subject", [PLAIN, PAUSING], ids=["plain", "pausing"])
def test_a_new_image_at_each_call(subject):
    reasons = set()
    for index in range(len(play(World(study(subject), 0, {})).calls)):
        world = play(World(study(subject), 0, {index: B}))
        check_last_revision(world, "b")
        reasons |= {trial.status.reason for trial in of(world, 1)}
    assert "Superseded" in reasons


@pytest.mark.parametrize("subject", [PLAIN, PAUSING], ids=["plain", "pausing"])
def test_new_bounds_at_each_call(subject):
    reasons, edit = set(), NARROW | {"budget": {"trials": 8}}
    for index in range(len(play(World(study(subject), 0, {})).calls)):
        world = play(World(study(subject), 0, {index: edit}))
        check_last_revision(world, "a")
        status, misfits = world.study.status, [t for t in of(world, 1) if t.spec.params["x"] < 0.45]
        assert status.revision == 1 and status.best.params["x"] >= 0.45 and (status.set_aside or 0) == len(misfits)
        reasons |= {trial.status.reason for trial in misfits}
    assert "NoLongerFits" in reasons


@pytest.mark.parametrize(("last", "image"), [(A, "a"), (C, "c")], ids=["undone", "another"])
def test_two_edits_amid_faults(last, image):
    for seed in range(50):
        rng = random.Random(seed)
        first = rng.randrange(30)
        faults = {rng.randrange(80): rng.choice(FAULTS) for _ in range(5)} | {
            first: B,
            first + rng.randint(1, 15): last,
        }
        check_last_revision(play(World(study(rng.choice([PLAIN, PAUSING])), seed, faults)), image)


def test_a_finished_study_starts_its_next_revision_from_its_best():
    world = play(World(study(PLAIN), 0, {}))
    best = world.study.status.best
    for revision, (edit, image) in enumerate([(B, "b"), (A, "a")], 2):
        world.edit(edit)
        check_last_revision(play(world), image)
        assert world.study.status.revision == revision
    assert (of(world, 2)[0].spec.number, of(world, 2)[0].spec.params) == (4, best.params)
    assert world.calls.count("publish") == 3  # never an early guess


def test_more_memory_stops_no_trial():
    world = play(World(study(PLAIN), 0, {20: {"trial": A["trial"] | {"resources": {"limits": {"memory": "1Gi"}}}}}))
    assert [(trial.spec.revision, trial.status.phase) for trial in world.stored.values()] == [(1, "Succeeded")] * 4


def test_the_clock_starts_afresh_unless_the_edit_is_undone_in_time():
    world = play(World(study(PLAIN | {"budget": {"duration": "5s"}}), 0, {}))
    before = len(world.stored)
    world.edit(B | {"suspend": True})
    virtual_time.run(world.run_once())
    assert (world.study.status.revision, world.study.status.best) == (2, None) and world.published

    world.edit(A)
    assert (play(world).study.status.revision, len(world.stored)) == (1, before)

    world.edit(B)
    assert len(of(play(world), 2)) > before / 2


@pytest.mark.parametrize("mend", [B, {}], ids=["and a new image", "alone"])
def test_narrower_bounds_mend_a_failed_study(mend):
    world = play(World(study(PLAIN | {"parameters": [X | {"min": 0.95}], "budget": {"trials": 9}}), 0, {}))
    assert world.study.status.phase == "Failed" and not world.published
    world.edit(NARROW | mend)
    check_last_revision(play(world), "b" if mend else "a")


def test_it_is_not_complete_until_it_has_published():
    world = World(study(PLAIN), 0, {})
    world.taken_until = 100
    check_last_revision(play(world), "a")
    assert world.waited_for == {"ConfigMapTaken"} and world.study.status.active_seconds < 50
