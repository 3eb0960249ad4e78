"""The next trial is chosen while the present ones run, but only where that pays."""

import pytest

from halvard.control import thinker
from tests.support import virtual_time
from tests.support.searching import spec
from tests.support.world import World, study


def outcome(parallelism, step_seconds):
    subject = study(spec(sampler="tpe", budget={"trials": 30}, parallelism=parallelism, trial={"function": "a:b"}))
    world = virtual_time.run(World(subject, 0, {}, step_seconds).run(), thinking=0.2)
    assert not world.objections
    return world.study.status.active_seconds, [trial.spec.params for trial in world.stored.values()]


def test_workers_do_not_wait_for_a_slow_model(monkeypatch):
    prepared, _ = outcome(2, step_seconds=2)
    monkeypatch.setattr(thinker.Thinker, "prepare", lambda self: None)
    assert prepared < outcome(2, step_seconds=2)[0] - 1


@pytest.mark.parametrize(("parallelism", "step_seconds"), [(1, 2), (2, 2000)])
def test_a_lone_worker_or_a_long_trial_waits_for_the_newest_result(monkeypatch, parallelism, step_seconds):
    monkeypatch.setattr("halvard.control.loop.TICK", step_seconds / 4)
    _, settings = outcome(parallelism, step_seconds)
    monkeypatch.setattr(thinker.Thinker, "prepare", lambda self: None)
    assert settings == outcome(parallelism, step_seconds)[1]
