"""A pod as it was last seen, and the worker inside it."""

import asyncio
import contextlib
from collections.abc import Callable

from halvard.control.client import WorkerClient
from halvard.control.ports import WorkerLostError
from halvard.kube import diagnosis
from halvard.kube.api import Api, Body, path
from halvard_trial.protocol import PORT

RECHECK = 15  # seconds without news before a pod is looked up, in case the watch has missed something
LONGEST_GOODBYE = 45  # a pod on a lost node never goes


class Pod:
    def __init__(self, api: Api, namespace: str | None, name: str) -> None:
        self._api, self._path, self.name = api, path("pods", namespace, name), name
        self.body: Body = {"metadata": {"name": name}}
        self.loss: WorkerLostError | None = None
        self.gone = False
        self._news = asyncio.Event()

    def observe(self, body: Body | None) -> None:
        self.body, self.gone = body or self.body, self.gone or body is None
        self.loss = self.loss or (diagnosis.deleted(self.name) if body is None else diagnosis.loss(body))
        self.nudge()

    def nudge(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            try:
                async with asyncio.timeout(RECHECK):
                    await self._news.wait()
            except TimeoutError:
                self.observe(await self._api.get(self._path))

    async def delete(self) -> None:
        if await self._api.delete(self._path) is None:
            self.observe(None)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_GOODBYE):
                await self.until(lambda: self.gone)


class PodWorker(WorkerClient):
    def __init__(self, pod: Pod, token: str) -> None:
        super().__init__(pod.name, f"http://{diagnosis.address(pod.body) or 'unplaced.invalid'}:{PORT}", token)
        self.pod = pod
        self._watch = asyncio.create_task(self._pass_on_loss())

    async def disconnect(self) -> None:
        """Leaves the pod running."""
        self._watch.cancel()
        await super().close()

    async def close(self) -> None:
        await self.disconnect()
        await self.pod.delete()

    async def _pass_on_loss(self) -> None:
        await self.pod.until(lambda: self.pod.loss)
        assert self.pod.loss
        self.lose(self.pod.loss)
