"""A task whose parameters come from its survey, and which measures on other hardware before its trials."""

import asyncio
import json

import pytest

from halvard.api import results
from halvard.api.searched import searched_spec
from halvard_tasks.contract import Survey, TaskError
from halvard_trial.protocol import Point, Result
from tests.support import virtual_time, world
from tests.support.world import FAULTS, World

CHOICES = {"stem": ["wide", "thin"], "head": ["only"], "block": ["a", "b", "c", "d", "e"]}
FIRST = [{"stem": "wide", "head": "only", "block": block} for block in "abcd"]  # each worse than the last
EDGE = {"nodeSelector": {"pool": "edge"}}


class Trainer(world.Worker):
    async def start(self, assignment):
        chore, played = assignment.task["chore"], self.world
        played.require(bool(self.hardware) == (chore == "measure"), "the measurement alone is on its hardware")
        played.require(chore != "measure" or not any(each.busy for each in played.workers), "it runs alone")
        async with self._call("start"):
            if not self.assignment or self.assignment.run != assignment.run:
                self.assignment, self.result, self._points = assignment, None, []
                self._training = asyncio.create_task(self._do(assignment, assignment.task))
                self._training.add_done_callback(lambda _: asyncio.create_task(self._tell()))

    async def _do(self, assignment, orders):
        await asyncio.sleep(1)
        settings, findings = orders["settings"], ""
        if orders["chore"] == "survey" and settings["method"] != "darts":
            choices = {"chain": CHOICES, "cell": {"edge": ["x", "y"]}, "mobile": {"a b": ["x", "y"]}}[settings["space"]]
            findings = json.dumps({"choices": choices, "first": FIRST if "screen" in settings else []})
        if orders["chore"]:
            self._points = [Point(1, None, {"best": -1 if orders["best"] is None else orders["best"]})]
        else:
            if "latency_ms" in orders["means"]["metrics"]:
                self.world.require(self.world.study.status.task.hardware, "a measurement is stored before any trial")
            metrics = {"accuracy": 1 / (1 + assignment.number)} | dict.fromkeys(orders["means"]["metrics"][1:], 1.0)
            for step in range(1, assignment.resource + 1):
                self._points.append(Point(step, step, metrics))
                await self._tell()
                await asyncio.sleep(0.5)
        self.result = Result("finished", findings=findings)
        self.world.results.append((assignment, self))


@pytest.fixture(autouse=True)
def trainer(monkeypatch):
    monkeypatch.setattr(world, "Worker", Trainer)


def task(**settings):
    return {"task": {"architecture": {"data": "photos", "epochs": 3, "method": "random"} | settings}}


def run(faults, spec):
    spec = {"budget": {"trials": 3}, "parallelism": 2} | spec
    played = virtual_time.run(World(world.study(spec), 0, faults).run())
    assert not played.objections and not played.workers, faults
    return played


def settings(played):
    return [played.stored[number].spec.params for number in sorted(played.stored)]


def chores(played):
    return [assignment.task["chore"] for assignment, _ in played.results if assignment.task["chore"]]


@pytest.mark.parametrize("fault", FAULTS)
def test_the_surveys_choices_are_searched_after_the_measurement(fault):
    spec = task(screen="naswot", hardware=EDGE) | {"constraints": [{"metric": "latency_ms", "max": 2}]}
    for call in range(len(run({}, spec).calls)):
        played = run({call: fault}, spec)
        status = played.study.status
        assert (status.phase, status.sampler, status.revision, status.set_aside) == ("Succeeded", "random", 1, None)
        assert settings(played) == [{"stem": "wide", "block": block} for block in "abc"], call
        assert status.task.scores["best"] == status.best.trial
        assert results.ranked(played.study.spec, played.stored.values())[0] == status.best  # as the command line reads


def test_screened_designs_come_first_and_may_be_pruned():
    played = run({}, task(screen="synflow") | {"budget": {"trials": 6}, "parallelism": 1})
    assert [params["block"] for params in settings(played)[:4]] == list("abcd")
    assert played.stored[3].status.phase == "Pruned" and chores(played) == ["survey", "finish"]
    assert [parameter.name for parameter in searched_spec(played.study).parameters] == ["stem", "block"]


def test_a_search_that_shares_weights_starts_at_the_usual_rate_and_is_never_pruned():
    played = run({}, task(method="darts") | {"budget": {"trials": 5}})
    assert settings(played)[0]["rate"] == 1 and all(params.keys() == {"seed", "rate"} for params in settings(played))
    assert played.study.status.trials.succeeded == 5


def test_an_edit_to_the_space_at_any_moment_is_surveyed_anew():
    for call in range(len(run({}, task(hardware=EDGE)).calls)):
        played = run({call: task(hardware=EDGE, space="cell")}, task(hardware=EDGE))
        assert played.study.status.best.params.keys() == {"edge"}, call


def test_a_limit_on_latency_that_is_added_at_any_moment_brings_a_measurement():
    for call in range(len(run({}, task()).calls)):
        limit = {"constraints": [{"metric": "latency_ms", "max": 2}], "budget": {"trials": 6}}
        assert run({call: limit}, task()).study.status.task.hardware, call


def test_trials_outlive_the_loss_of_their_survey():
    played = run({}, task())
    best, played.study.status.task = played.study.status.best, None
    played.study.metadata.generation += 1
    virtual_time.run(played.run())
    assert not played.objections and len(played.stored) == 3 and played.study.status.best == best


def test_choices_that_cannot_be_parameters_fail_the_study():
    [failed] = [each for each in run({}, task(space="mobile")).study.status.conditions if each.type == "Failed"]
    assert failed.reason == "BadData" and "'a b'" in failed.message


@pytest.mark.parametrize(
    ("choices", "first", "words"),
    [
        ({f"c{index}": ["a"] for index in range(129)}, [], "128 is the most"),
        ({"c": [str(index) for index in range(33)]}, [], "1 to 32"),
        ({"c": ["a" * 65]}, [], "64 characters"),
        ({"epoch": ["a"]}, [], "cannot be named"),
        (CHOICES, FIRST * 17, "At most 64"),
        (CHOICES, [{"stem": "wide"}], "every choice"),
    ],
)
def test_a_survey_is_bounded(choices, first, words):
    with pytest.raises(TaskError, match=words):
        Survey({}, choices, first)
