"""Which pod gets the next trial, for the states that the test cluster cannot be brought into."""

import asyncio

import pytest

from halvard.api.validation import parse_study
from halvard.control.ports import WorkerLostError
from halvard.kube.fleet import Fleet
from halvard.kube.pods import worker_pod
from halvard.kube.worker import PodWorker
from halvard_trial.protocol import Assignment
from tests.support import studies

OOM_KILLED = {"containerStatuses": [{"name": "trial", "state": {"terminated": {"reason": "OOMKilled"}}}]}


class Deleting:
    """An API server on which a deleted pod stays until its kubelet reports."""

    async def delete(self, at):
        return {"metadata": {"name": at.rpartition("/")[2], "deletionTimestamp": "2999-01-01T00:00:00Z"}}


def study(parallelism):
    manifest = studies.study("s", {"image": "i", "function": "a:b", "perWorker": 2}, parallelism=parallelism)
    manifest["metadata"] |= {"namespace": "team", "uid": "0123456789"}
    return parse_study(manifest, on_cluster=True)


async def claim(fleet):
    return await fleet.claim(lambda: fleet.add(worker_pod(study(1), f"p{len(fleet.pods)}", "", slots=fleet.slots)))


def test_a_pod_is_replaced_once_it_has_stopped_and_no_sooner():
    async def scenario():
        fleet = Fleet(Deleting(), study(2))
        (pod, _), (same, _) = await claim(fleet), await claim(fleet)
        assert same is pod
        await pod.release(0)
        assert await claim(fleet) == (pod, 0)
        await pod.release(1)
        waits = [asyncio.create_task(pod.release(0)), successor := asyncio.create_task(claim(fleet))]
        assert not (await asyncio.wait(waits, timeout=0.1))[0]
        pod.observe(pod.body | {"status": {"phase": "Succeeded"}})
        await asyncio.wait_for(asyncio.gather(*waits), 10)
        assert successor.result()[0] is not pod

    asyncio.run(scenario())


def test_less_parallelism_leaves_fewer_pods_in_service():
    async def scenario():
        fleet = Fleet(Deleting(), study(4))
        [first, *_] = [(await claim(fleet))[0] for _ in range(4)]
        assert len(fleet.serving()) == 2
        fleet.update(study(2))
        assert fleet.serving() == [first]

    asyncio.run(scenario())


def test_when_a_shared_container_is_killed_for_memory_its_trials_are_blamed_only_alone():
    async def killed(fleet, *numbers):
        """Whether each is blamed, and how many slots their pod had."""
        claims, blames = [await claim(fleet) for _ in numbers], []
        for number, (pod, slot) in zip(numbers, claims, strict=True):
            pod.observe(pod.body | {"status": OOM_KILLED})
            worker = PodWorker(fleet, pod, slot, "", reused=True)
            worker.lose(pod.loss)
            with pytest.raises(WorkerLostError) as loss:
                await worker.start(Assignment("run", "s", number, {}, [], ["loss"], "/"))
            await worker.disconnect()
            blames.append(loss.value.blame_trial)
        return blames, pod.slots

    async def scenario():
        fleet = Fleet(Deleting(), study(100))
        assert await killed(fleet, 0, 1) == ([False, False], 2)
        assert await killed(fleet, 0) == await killed(fleet, 1) == ([True], 1)
        assert await killed(fleet, 2, 3) == ([False, False], 2)
        await killed(fleet, 4)  # neither came back
        assert fleet.slots == 2

    asyncio.run(scenario())
