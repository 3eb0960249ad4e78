"""The study loop in a simulated world, with each kind of fault at each of its calls."""

import math
import random
from collections import Counter

import pytest

from halvard.control.ledger import ENDED
from tests.support import virtual_time
from tests.support.searching import epochs, spec
from tests.support.world import FAULTS, World, loss, study

FUNCTION, COMMAND = {"function": "train:main"}, {"command": ["train"]}
STUDIES = {
    "reused workers": spec(budget={"trials": 5}, parallelism=2, trial=FUNCTION),
    "fresh workers": spec(budget={"trials": 4}, parallelism=3, trial=COMMAND, seed=1),
    "pruning": spec(budget={"trials": 4}, parallelism=2, trial=FUNCTION, fidelity=epochs(3), seed=2),
    "pausing": spec(
        budget={"fullTrainings": 3}, parallelism=2, trial=FUNCTION, fidelity=epochs(3, promotion="resume"), seed=3
    ),
    "brackets": spec(scheduler="hyperband", budget={"trials": 4}, parallelism=2, trial=FUNCTION, fidelity=epochs(3)),
    "a model": spec(sampler="tpe", budget={"trials": 5}, parallelism=2, trial=FUNCTION),
}


def simulate(subject, seed, faults):
    try:
        world = virtual_time.run(World(subject, seed, faults).run())
        check(world)
    except Exception as error:
        error.add_note(f"seed {seed}, faults {faults}")
        raise
    return world


def check(world):
    spec, status, trials = world.study.spec, world.study.status, list(world.stored.values())
    assert not world.objections and not world.workers
    assert status.phase == "Succeeded" and all(trial.status.phase in ENDED for trial in trials)
    counts = Counter(trial.status.phase.lower() for trial in trials)
    assert {phase: count for phase, count in status.trials.dump().items() if count} == counts
    if spec.budget.trials:
        assert len(trials) == spec.budget.trials
    else:
        assert spec.budget.full_trainings - 1 < status.full_trainings <= spec.budget.full_trainings
    assert len({trial.spec.params["x"] for trial in trials}) == len(trials)
    for trial in trials:
        params, state = trial.spec.params, trial.status
        assert state.worker or not state.metrics
        assert (state.phase == "Failed") == (loss(params, 1) is None)
        assert all(rung.metrics == {"loss": loss(params, rung.resource)} for rung in state.rungs)
        if state.phase == "Succeeded":
            assert state.score == loss(params, spec.fidelity.max if spec.fidelity else 1)
    assert status.best.score == min(trial.status.score for trial in trials if trial.status.phase == "Succeeded")
    # Work is done twice only if the machine that held its result was lost.
    done = Counter((run.number, run.resource) for run, worker in world.results if worker.dismissed)
    assert max(done.values(), default=1) == 1


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", STUDIES)
def test_one_fault_at_each_call(name, fault):
    subject, seed = study(STUDIES[name]), FAULTS.index(fault)
    calls = simulate(subject, seed, {}).calls
    assert {"trials", "create_trial", "update_trial", "update_status", "existing", "launch", "close"} <= set(calls)
    for index in range(len(calls)):
        assert simulate(subject, seed, {index: fault}).calls[index] == calls[index]


@pytest.mark.parametrize("name", STUDIES)
def test_many_faults_together(name):
    subject = study(STUDIES[name])
    for seed in range(100):
        rng = random.Random(seed)
        simulate(subject, seed, {rng.randrange(100): rng.choice(FAULTS) for _ in range(8)})


def test_a_full_disk_is_shown_and_waited_out():
    world = World(study(STUDIES["reused workers"]), 0, {})
    world.disk_full_until = 200
    check(virtual_time.run(world.run()))
    assert world.waited_for == {"DiskFull"} and world.calls.count("start") < 20


def test_a_checkpoint_that_never_fits_fails_its_trial(monkeypatch):
    monkeypatch.setattr("halvard.control.pool.LONGEST_REST", 10)
    world = World(study(spec(budget={"trials": 1}, trial=FUNCTION)), 0, {})
    world.disk_full_until = math.inf
    [trial] = virtual_time.run(world.run()).stored.values()
    assert (trial.status.phase, trial.status.reason, trial.status.attempt) == ("Failed", "DiskFull", 10)
    assert world.study.status.phase == "Failed"
