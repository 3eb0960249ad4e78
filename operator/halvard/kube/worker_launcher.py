"""Provides one study's worker pods. Whatever the cluster puts in the way is shown, and waited out."""

import asyncio
import secrets
import weakref

from halvard.api import names
from halvard.api.cause import Cause
from halvard.control.client import token_hash
from halvard.control.ports import CannotRunError, WorkerLostError
from halvard.kube import bundle, diagnosis, key, pods
from halvard.kube.api import ApiError, Body, path
from halvard.kube.confinement import Confinement
from halvard.kube.fleet import Fleet
from halvard.kube.site import Site
from halvard.kube.tracking import Pod
from halvard.kube.worker import PodWorker

LONGEST_PAUSE = 10
FIRST_LOOK, LONGEST_LOOK = 4, 30  # seconds between looks at the Events of a pod that is slow to start


class NoPythonError(Exception):
    """The image has none, or one that is too old for the worker."""


class WorkerLauncher:
    def __init__(self, site: Site, signing_key: bytes) -> None:
        self._site, self._key = site, signing_key
        self._fleet = Fleet(site.api, site.study)
        self._workers: weakref.WeakSet[PodWorker] = weakref.WeakSet()
        self._setbacks: dict[object, Cause] = {}
        self._listed = False

    def observe(self, name: str, body: Body | None) -> None:
        if pod := self._fleet.pods.get(name):
            pod.observe(body)
        elif body and self._listed and not body["metadata"].get("deletionTimestamp"):
            self._fleet.add(body).discard()  # its creation was given up, and went through after all

    def reconsider(self) -> None:
        self._fleet.update(self._site.study)

    async def disconnect(self) -> None:
        await asyncio.gather(*(worker.disconnect() for worker in self._workers))

    def existing(self, found: list[Body]) -> list[PodWorker]:
        workers = []
        for body in found:
            pod = self._fleet.add(body)
            pod.observe(body)
            if pod.leaving or diagnosis.stranded(body) or not diagnosis.address(body):
                pod.loss = pod.loss or diagnosis.deleted(pod.name)
            workers += [self._connect(pod, pod.take()) for _ in range(pod.slots)]
        self._listed = True
        return workers

    async def launch(self) -> PodWorker:
        launch, pause = object(), 0.5
        try:
            while not isinstance(outcome := await self._try_once(), PodWorker):
                if outcome and not self._site.confine_further(outcome):
                    self._setbacks[launch] = outcome
                    await asyncio.sleep(pause)
                    pause = min(2 * pause, LONGEST_PAUSE)
            return outcome
        finally:
            self._setbacks.pop(launch, None)

    def reusable(self, worker: PodWorker) -> bool:
        return self._site.trial.reuses_workers and worker.pod in self._fleet.serving()

    def obstacles(self) -> list[Cause | None]:
        return [
            *(pod.obstacle for pod in self._fleet.pods.values() if not pod.leaving),
            *(worker.obstacle for worker in self._workers),
            *self._setbacks.values(),
        ]

    async def _try_once(self) -> PodWorker | Cause | None:
        """A worker, or why there is none, or None if the next try needs no pause."""
        pod, slot = await self._fleet.claim(self._new_pod)
        study, confinement, worker = self._site.study, self._site.confinement, None
        try:
            await self._await_start(pod, slot)
            if pod.loss:
                raise pod.loss
            if self._hopeless(pod):
                return pod.obstacle if confinement == self._site.confinement and _is_root(pod) else None
            worker = await self._greet(pod, slot)
            return worker
        except ApiError as error:
            pod.retired = True
            if study is not self._site.study:
                return None
            if diagnosis.is_invalid(error):
                raise CannotRunError(Cause("InvalidPod", f"spec.trial does not make a valid pod: {error}")) from error
            return diagnosis.refusal(error) if confinement == self._site.confinement else None
        except WorkerLostError as loss:
            pod.retired = True
            if diagnosis.lacks_python(pod.body) and study is self._site.study:
                raise NoPythonError(str(loss)) from loss
            return loss.cause
        finally:
            if not worker:
                await pod.release(slot)

    def _new_pod(self) -> Pod:
        name = f"{names.stem(self._site.study.metadata)}-w{secrets.token_hex(3)}"
        body = pods.worker_pod(
            self._site.study, name, token_hash(self._token(name)), self._site.confinement, self._fleet.slots
        )
        pod = self._fleet.add(body)
        pod.creation = asyncio.create_task(self._create(body))
        return pod

    async def _create(self, body: Body) -> None:
        await self._site.ship_worker()
        await self._site.api.create(path("pods", self._site.namespace), body, insist=False)  # a webhook may be down

    async def _await_start(self, pod: Pod, slot: int) -> None:
        if pod.creation:
            await asyncio.shield(pod.creation)
        pause = FIRST_LOOK
        while not await pod.until(lambda: diagnosis.address(pod.body) or self._hopeless(pod), pause):
            if slot == min(pod.held) and not diagnosis.obstacle(pod.body):
                await pod.read_events()
                if pod.obstacle and bundle.name(self._site.study.metadata) in pod.obstacle.message:  # it was deleted
                    self._site.has_worker = False
                    await self._site.ship_worker()
            pause = min(2 * pause, LONGEST_LOOK)

    async def _greet(self, pod: Pod, slot: int) -> PodWorker | None:
        """None if the pod ceases to be of use first, as when a hidden one's description is edited."""
        worker = self._connect(pod, slot)
        greeting = asyncio.create_task(worker.poll(0, 0))
        useless = asyncio.create_task(pod.until(lambda: self._hopeless(pod) and not pod.loss))
        ready = False
        try:
            await asyncio.wait([greeting, useless], return_when=asyncio.FIRST_COMPLETED)
            ready = greeting.done() and bool(greeting.result()) and not self._hopeless(pod)
            return worker if ready else None
        finally:
            greeting.cancel()
            useless.cancel()
            if not ready:
                await worker.disconnect()

    def _hopeless(self, pod: Pod) -> bool:
        may_mend = _is_root(pod) and "runAsUser" not in pod.body["spec"].get("securityContext", {})
        pod.retired |= may_mend and self._site.confinement > Confinement.NONE
        return pod not in self._fleet.serving()

    def _connect(self, pod: Pod, slot: int) -> PodWorker:
        worker = PodWorker(self._fleet, pod, slot, self._token(pod.name), reused=self._site.trial.reuses_workers)
        self._workers.add(worker)
        return worker

    def _token(self, pod: str) -> str:
        return key.token(self._key, self._site.namespace, pod)


def _is_root(pod: Pod) -> bool:
    obstacle = diagnosis.obstacle(pod.body)
    return obstacle is not None and "runAsNonRoot" in obstacle.message
