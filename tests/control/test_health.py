"""Argo CD's health check, on every status that the loop writes."""

from itertools import groupby

from tests.support import virtual_time
from tests.support.health import argo_health
from tests.support.searching import X, spec
from tests.support.world import World, study


def test_a_study_that_is_suspended_waits_completes_and_then_fails():
    world = World(study(spec(trial={"function": "train:main"}, publish={"configMap": "best"})), 0, {30: "suspended"})
    world.taken_until = 100
    assert argo_health({"metadata": {"generation": 1}})[0] == argo_health(world.study.dump())[0] == "Progressing"
    virtual_time.run(world.run())
    world.edit({"parameters": [X | {"min": 0.99}], "trial": {"function": "train:other"}})
    assert argo_health(world.study.dump())[0] == "Progressing"  # its status is still that of the old spec
    virtual_time.run(world.run())

    seen = [argo_health(body) for body in world.statuses]
    healths = [health for health, _ in groupby(health for health, _ in seen)]
    assert healths == ["Progressing", "Suspended", "Progressing", "Healthy", "Progressing", "Degraded"]
    reasons = {(health, message.partition(":")[0]) for health, message in seen}
    assert {("Progressing", "ConfigMapTaken"), ("Healthy", "BudgetSpent"), ("Degraded", "TooManyFailures")} <= reasons
