"""One study's pods: how many there may be, and which of them has a slot for the next trial."""

import asyncio
import math
from collections.abc import Callable

from halvard.api.study import Study
from halvard.kube import pods
from halvard.kube.api import Api, Body
from halvard.kube.tracking import Pod


class Fleet:
    def __init__(self, api: Api, study: Study) -> None:
        self._api = api
        self.pods: dict[str, Pod] = {}
        self._suspects: set[int] = set()  # trials that were sharing a pod when its memory ran out
        self._changed = asyncio.Event()
        self.update(study)

    def update(self, study: Study) -> None:
        assert study.spec.trial
        self._shape, self._per_worker = pods.shape(study), study.spec.trial.per_worker
        self._limit = math.ceil(study.spec.parallelism / self._per_worker)
        self._reconsider()

    @property
    def slots(self) -> int:
        """How many a pod should have. Suspects run alone, since only that shows which of them is to blame."""
        return 1 if self._suspects else self._per_worker

    def add(self, body: Body) -> Pod:
        pod = self.pods[body["metadata"]["name"]] = Pod(self._api, body, self._sweep)
        return pod

    def serving(self) -> list[Pod]:
        """The pods in which trials may start. The others finish what they run, and go."""
        wanted = (self._shape, self.slots)
        fit = [pod for pod in self.pods.values() if not pod.leaving and (pods.shape_of(pod.body), pod.slots) == wanted]
        return fit[: self._limit]

    async def claim(self, create: Callable[[], Pod]) -> tuple[Pod, int]:
        """A slot in a pod that is running or starting, or else in a new one as soon as there is room for it."""
        while not (pod := next((pod for pod in self.serving() if len(pod.held) < pod.slots), None)):
            if len(self.pods) < self._limit:
                pod = create()
                break
            await self._changed.wait()
        return pod, pod.take()

    def suspect(self, number: int) -> None:
        self._suspects.add(number)
        self._reconsider()

    def note_alone(self, number: int) -> None:
        """Reruns go first, so a suspect that is overtaken by another trial is not coming back."""
        if self._suspects:
            self._suspects = self._suspects - {number} if number in self._suspects else set()
            self._reconsider()

    def _reconsider(self) -> None:
        for pod in self.pods.values():
            pod.nudge()
        self._sweep()

    def _sweep(self) -> None:
        self.pods = {name: pod for name, pod in self.pods.items() if not pod.over}
        self._changed.set()
        self._changed = asyncio.Event()
