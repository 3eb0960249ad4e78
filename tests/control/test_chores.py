"""A task's survey and finish, with a fault at each call in turn."""

import asyncio
import types

import pytest

from halvard.api import tasks
from halvard_tasks.contract import Guidance
from halvard_trial.protocol import Point, Result
from tests.support import virtual_time, world
from tests.support.world import FAULTS, World

SPACE = types.SimpleNamespace(
    PARAMETERS=[
        {"name": "model", "type": "categorical", "values": ["quick", "slow", "other"]},
        {"name": "x", "type": "float", "min": 0, "max": 0.9},
        {"name": "depth", "type": "int", "min": 1, "max": 9, "when": {"model": ["slow"]}},
    ],
    FIDELITY={"name": "step", "max": 3},
    MODELS=(),
    LIMITS=(),
    guide=lambda task, facts, means: Guidance([{"x": facts["hint"]}], {"model": ["quick", "other"]}, reserve=5),
)


class Trainer(world.Worker):
    async def start(self, assignment):
        if not (chore := assignment.task["chore"]):
            self.world.require(self.world.study.status.task, "a survey is stored before any trial")
            return await super().start(assignment)
        async with self._call("start"):
            self.assignment, self.result, self._points = assignment, None, []
            self._training = asyncio.create_task(self._do(chore, assignment.task))
            self._training.add_done_callback(lambda _: asyncio.create_task(self._tell()))
        return None

    async def _do(self, chore, orders):
        await asyncio.sleep(1)
        if orders["settings"]["target"] == chore:
            self.result = Result("failed", "Crashed", "halvard_tasks.contract.TaskError: Mend it.")
        else:
            self._points = [Point(1, None, {"hint": 0.125, "members": len(orders["trials"])})]
            self.result = Result("finished")


@pytest.fixture(autouse=True)
def trainer(monkeypatch):
    monkeypatch.setattr(tasks, "space", lambda name: SPACE)
    monkeypatch.setattr(world, "Worker", Trainer)


def run(faults, target="y", **budget):
    spec = {"task": {"tabular": {"data": "d.csv", "target": target}}, "search": {"sampler": "random"}, "parallelism": 2}
    played = virtual_time.run(World(world.study(spec | {"budget": budget or {"trials": 4}}), 0, faults).run())
    assert not played.objections and not played.workers, faults
    return played


@pytest.mark.parametrize("fault", FAULTS)
def test_the_search_follows_the_survey_and_the_model_has_every_result(fault):
    for call in range(len(run({}).calls)):
        played = run({call: fault})
        status, settings = played.study.status, [trial.spec.params for trial in played.stored.values()]
        assert status.phase == "Succeeded" and status.task.scores["members"] == status.trials.succeeded, call
        assert 0.125 in [params["x"] for params in settings]
        assert {params["model"] for params in settings} <= {"quick", "other"}
        assert all(
            "model" in each["status"]["task"] for each in played.statuses if each["status"]["phase"] == "Succeeded"
        )


def test_the_model_is_made_within_the_deadline():
    status = run({}, duration="30s").study.status
    assert status.task.model and 25 < status.active_seconds < 30


@pytest.mark.parametrize(("chore", "reason"), [("survey", "BadData"), ("finish", "NoModel")])
def test_a_chore_that_fails_ends_the_study_in_its_own_words(chore, reason):
    [failed] = [each for each in run({}, chore).study.status.conditions if each.type == "Failed"]
    assert (failed.reason, failed.message) == (reason, "Mend it.")
