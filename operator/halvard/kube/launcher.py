"""Provides one study's workers as pods. Whatever the cluster puts in the way is shown, and waited out."""

import asyncio
import contextlib
import secrets
import weakref
from collections.abc import AsyncIterator

from halvard.api import names
from halvard.api.base import Metadata
from halvard.api.cause import Cause
from halvard.api.study import Study
from halvard.control.client import token_hash
from halvard.control.ports import CannotRunError, Worker, WorkerLostError, Workspace
from halvard.kube import bundle, children, diagnosis, key, pods
from halvard.kube.api import Api, ApiError, Body, path
from halvard.kube.fleet import Fleet
from halvard.kube.pods import Confinement
from halvard.kube.policy import Policy
from halvard.kube.tracking import Pod
from halvard.kube.worker import PodWorker

LONGEST_PAUSE = 10
FIRST_LOOK, LONGEST_LOOK = 4, 30  # seconds between looks at the Events of a pod that is slow to start


async def stop_everything(api: Api, study: Metadata, policy: Policy) -> None:
    async for pod in api.list(path("pods", study.namespace), children.selector(study)):
        await api.delete(path("pods", study.namespace, pod["metadata"]["name"]))


class ClusterLauncher:
    def __init__(self, api: Api, study: Study, signing_key: bytes, policy: Policy) -> None:
        self._api, self._study, self._key = api, study, signing_key
        self._namespace = study.metadata.namespace
        self._fleet = Fleet(api, study)
        self._workers: weakref.WeakSet[PodWorker] = weakref.WeakSet()
        self._setbacks: dict[object, Cause] = {}
        self._confinement = Confinement.NONE
        self._bundled = self._listed = False

    def observe(self, name: str, body: Body | None) -> None:
        if pod := self._fleet.pods.get(name):
            pod.observe(body)
        elif body and self._listed and not body["metadata"].get("deletionTimestamp"):
            self._fleet.add(body).discard()  # its creation was given up, and went through after all

    def update(self, study: Study) -> None:
        """After an edit to the pods' description, those that exist finish their trials and are replaced."""
        self._study = study
        self._fleet.update(study)

    async def disconnect(self) -> None:
        await asyncio.gather(*(worker.disconnect() for worker in self._workers))

    async def existing(self) -> list[Worker]:
        workers: list[Worker] = []
        async for body in self._api.list(path("pods", self._namespace), children.selector(self._study.metadata)):
            pod = self._fleet.add(body)
            pod.observe(body)
            if pod.leaving or diagnosis.stranded(body) or not diagnosis.address(body):
                pod.loss = pod.loss or diagnosis.deleted(pod.name)
            workers += [self._connect(pod, pod.take()) for _ in range(pod.slots)]
        self._listed = True
        return workers

    async def launch(self) -> Worker:
        launch, pause = object(), 0.5
        try:
            while not isinstance(outcome := await self._try_once(), PodWorker):
                if outcome and not self._confine_further(outcome):
                    self._setbacks[launch] = outcome
                    await asyncio.sleep(pause)
                    pause = min(2 * pause, LONGEST_PAUSE)
            return outcome
        finally:
            self._setbacks.pop(launch, None)

    def reusable(self, worker: Worker) -> bool:
        assert isinstance(worker, PodWorker)
        return self._reuses_workers() and worker.pod in self._fleet.serving()

    def obstacle(self) -> Cause | None:
        causes = [
            *(pod.obstacle for pod in self._fleet.pods.values() if not pod.leaving),
            *(worker.obstacle for worker in self._workers),
            *self._setbacks.values(),
        ]
        return min(filter(None, causes), key=lambda cause: (cause.reason, cause.message), default=None)

    @contextlib.asynccontextmanager
    async def workspace(self, number: int) -> AsyncIterator[Workspace]:
        yield Workspace(pods.trial_directory(self._study, number))

    async def _try_once(self) -> PodWorker | Cause | None:
        """A worker, or why there is none, or None if the next try needs no pause."""
        pod, slot = await self._fleet.claim(self._new_pod)
        study, confinement, worker = self._study, self._confinement, None
        try:
            await self._await_start(pod, slot)
            if pod.loss:
                raise pod.loss
            if self._hopeless(pod):
                return pod.obstacle if confinement == self._confinement and _is_root(pod) else None
            worker = await self._greet(pod, slot)
            return worker
        except ApiError as error:
            pod.retired = True
            if study is not self._study:
                return None
            if error.status in (400, 422) and "admission webhook" not in str(error) and "Policy" not in str(error):
                raise CannotRunError(Cause("InvalidPod", f"spec.trial does not make a valid pod: {error}")) from error
            return diagnosis.refusal(error) if confinement == self._confinement else None
        except WorkerLostError as loss:
            pod.retired = True
            if loss.cause.reason == "StartError" and pods.PYTHON in loss.cause.message:
                message = f"spec.trial.image needs Python 3.10 or later, as {pods.PYTHON} on its PATH. {loss}"
                raise CannotRunError(Cause("NoPython", message)) from loss
            return loss.cause
        finally:
            if not worker:
                await pod.release(slot)

    def _new_pod(self) -> Pod:
        name = f"{names.stem(self._study.metadata)}-w{secrets.token_hex(3)}"
        body = pods.worker_pod(self._study, name, token_hash(self._token(name)), self._confinement, self._fleet.slots)
        pod = self._fleet.add(body)
        pod.creation = asyncio.create_task(self._create(body))
        return pod

    async def _ship_worker(self) -> None:
        await self._api.create(
            path("configmaps", self._namespace), bundle.config_map(self._study.metadata), insist=False
        )
        self._bundled = True

    async def _create(self, body: Body) -> None:
        if not self._bundled:
            await self._ship_worker()
        await self._api.create(path("pods", self._namespace), body, insist=False)  # a webhook may be down

    async def _await_start(self, pod: Pod, slot: int) -> None:
        if pod.creation:
            await asyncio.shield(pod.creation)
        pause = FIRST_LOOK
        while not await pod.until(lambda: diagnosis.address(pod.body) or self._hopeless(pod), pause):
            if slot == min(pod.held) and not diagnosis.obstacle(pod.body):
                await pod.read_events()
                if pod.obstacle and bundle.name(self._study.metadata) in pod.obstacle.message:  # it was deleted
                    await self._ship_worker()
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
        pod.retired |= may_mend and self._confinement > Confinement.NONE
        return pod not in self._fleet.serving()

    def _confine_further(self, cause: Cause) -> bool:
        needed = self._confinement
        if cause.reason == "PodSecurity":
            needed = Confinement.RESTRICTED
        elif "runAsNonRoot" in cause.message:
            needed = Confinement.NOT_ROOT
        further, self._confinement = needed > self._confinement, max(needed, self._confinement)
        return further

    def _reuses_workers(self) -> bool:
        return bool(self._study.spec.trial and self._study.spec.trial.reuses_workers)

    def _connect(self, pod: Pod, slot: int) -> PodWorker:
        worker = PodWorker(self._fleet, pod, slot, self._token(pod.name), reused=self._reuses_workers())
        self._workers.add(worker)
        return worker

    def _token(self, pod: str) -> str:
        return key.token(self._key, self._namespace, pod)


def _is_root(pod: Pod) -> bool:
    obstacle = diagnosis.obstacle(pod.body)
    return obstacle is not None and "runAsNonRoot" in obstacle.message
