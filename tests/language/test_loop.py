"""The study loop with a model that is slow, wrong or down, in virtual time."""

import asyncio
import itertools
import json
import time
from types import SimpleNamespace

import pytest

from halvard.language import adviser, client, proposals
from tests.support import virtual_time
from tests.support.searching import X, epochs, spec
from tests.support.world import Ports, World, study


@pytest.fixture
def mind(monkeypatch):
    """Stands in for the network, which virtual time cannot wait for. It takes `seconds` to give `reply(number)`."""
    mind = SimpleNamespace(seconds=1, reply=lambda number: json.dumps({"x": 0.5 - number / 100}), asked=[], news=[])

    async def ask(endpoint, messages, schema, seed):
        number = len(mind.asked)
        mind.asked.append(SimpleNamespace(at=time.monotonic(), endpoint=endpoint, text=messages[-1]["content"]))
        await asyncio.sleep(min(mind.seconds, endpoint.seconds))
        if mind.seconds > endpoint.seconds:
            raise client.LateError("Late.")
        return mind.reply(number)

    async def announce(self, cause, *, warning=False):
        mind.news.append(cause.reason)

    monkeypatch.setenv(client.URL, "http://127.0.0.1/v1")
    monkeypatch.setenv(client.MODEL, "small")
    monkeypatch.setattr(proposals, "ask", ask)
    monkeypatch.setattr(Ports, "announce", announce)
    return mind


def world(trials=4, step_seconds=0.3, **rest):
    written = spec(sampler="llm", budget={"trials": trials}, trial={"function": "a:b"}) | rest
    return World(study(written), 0, {}, step_seconds)


def origins(world):
    assert not world.objections
    return [trial.spec.origin for trial in world.stored.values()]


@pytest.mark.parametrize("parallelism", [1, 3])
def test_each_reply_becomes_one_trial(mind, parallelism):
    ended = virtual_time.run(world(6, 3, parallelism=parallelism, llm={"model": "large"}).run())
    assert origins(ended) == ["llm"] * 6
    assert [trial.spec.params["x"] for trial in ended.stored.values()] == [0.5 - n / 100 for n in range(6)]
    assert [question.text.count(" -> ") for question in mind.asked] == [*range(6)]
    assert {question.endpoint.model for question in mind.asked} == {"large"}


def test_what_is_known_goes_first_and_asks_nothing(mind):
    ended = virtual_time.run(world(3, handPicked=[{"x": 0.1}], parameters=[X | {"prior": {"value": 0.2}}]).run())
    assert [trial.spec.params["x"] for trial in ended.stored.values()] == [0.1, 0.2, 0.5]
    assert (origins(ended), len(mind.asked)) == ([None, None, "llm"], 1)


def test_a_promotion_asks_nothing(mind):
    ended = virtual_time.run(world(6, fidelity=epochs(9, promotion="restart")).run())
    assert len(ended.results) > len(ended.stored) == len(mind.asked)


def test_running_trials_end_and_a_suspension_takes_hold_while_the_model_thinks(mind):
    subject = world(parallelism=2, step_seconds=5, llm={"timeoutSeconds": 300})

    async def scene():
        running = asyncio.create_task(subject.run_once())
        while not mind.asked:
            await asyncio.sleep(0.1)
        await asyncio.sleep(mind.seconds / 2)
        mind.seconds, mind.reply = 200, lambda number: '{"x": 0.5}'
        await asyncio.sleep(30)
        subject.edit({"suspend": True})
        await running
        return time.monotonic()

    assert virtual_time.run(scene()) < 40
    assert subject.study.status.phase == "Suspended"
    assert ([trial.status.phase for trial in subject.stored.values()], len(mind.asked)) == (["Succeeded"], 2)


def test_a_silent_model_cannot_use_up_the_deadline(mind):
    mind.seconds = 1000
    ended = virtual_time.run(world(budget={"duration": "20s"}, step_seconds=2).run())
    assert origins(ended)[:3] == ["Late."] * 3
    assert ended.study.status.best
    assert ended.study.status.active_seconds < 22


def test_an_endpoint_that_keeps_failing_is_asked_ever_less_and_announced_once(mind, monkeypatch):
    def reply(number):
        if number < 5:
            raise client.LanguageError("Down.")
        return json.dumps({"x": number / 100})

    monkeypatch.setattr("halvard.control.loop.TICK", 5)
    mind.reply = reply
    ended = virtual_time.run(world(16, step_seconds=50).run())
    waits = [later.at - earlier.at for earlier, later in itertools.pairwise(mind.asked)]
    assert all(wait > rest for wait, rest in zip(waits[2:5], (60, 120, 240), strict=True))
    assert origins(ended)[:3] == ["Down."] * 3
    assert adviser.RESTING in origins(ended)
    assert origins(ended)[-2:] == ["llm"] * 2
    assert mind.news.count("LanguageModelFailing") == 1


def test_with_no_endpoint_the_study_fails_and_says_what_to_set():
    ended = virtual_time.run(world().run())
    failed = next(each for each in ended.study.status.conditions if each.type == "Failed")
    assert (failed.status, failed.reason, ended.stored) == ("True", "NoLanguageModel", {})
    assert "llm.url" in failed.message
