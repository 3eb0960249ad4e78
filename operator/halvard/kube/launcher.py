"""Provides one study's workers as pods. Whatever the cluster puts in the way is shown, and waited out."""

import asyncio
import contextlib
import secrets
import weakref
from collections.abc import AsyncIterator

from halvard.api import names
from halvard.api.cause import Cause
from halvard.api.study import Study
from halvard.control.client import token_hash
from halvard.control.ports import CannotRunError, Worker, WorkerLostError, Workspace
from halvard.kube import bundle, children, diagnosis, key, pods
from halvard.kube.api import Api, ApiError, Body, path
from halvard.kube.pods import Confinement
from halvard.kube.worker import Pod, PodWorker

LONGEST_PAUSE = 10


class PodLauncher:
    def __init__(self, api: Api, study: Study, signing_key: bytes) -> None:
        self._api, self._study, self._key = api, study, signing_key
        self._namespace, self._shape = study.metadata.namespace, pods.shape(study)
        self._pods: dict[str, Pod] = {}
        self._starting: set[Pod] = set()
        self._workers: weakref.WeakSet[PodWorker] = weakref.WeakSet()
        self._setbacks: dict[object, Cause] = {}
        self._confinement = Confinement.NONE
        self._bundled = False
        self._deletions: set[asyncio.Task[None]] = set()

    def observe(self, name: str, body: Body | None) -> None:
        if pod := self._pods.get(name) if body else self._pods.pop(name, None):
            pod.observe(body)

    def update(self, study: Study) -> None:
        """After an edit to the pods' description, those that exist finish their trial and are replaced."""
        self._study, self._shape = study, pods.shape(study)
        for pod in self._starting:
            pod.nudge()

    async def disconnect(self) -> None:
        await asyncio.gather(*(worker.disconnect() for worker in self._workers))

    async def existing(self) -> list[Worker]:
        workers: list[Worker] = []
        async for body in self._api.list(path("pods", self._namespace), children.selector(self._study.metadata)):
            pod = self._track(body["metadata"]["name"])
            pod.observe(body)
            workers.append(worker := self._connect(pod))
            if not diagnosis.address(body):
                worker.lose(pod.loss or diagnosis.deleted(pod.name))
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
        assert isinstance(worker, PodWorker) and self._study.spec.trial
        leaving = worker.pod.loss or worker.pod.body["metadata"].get("deletionTimestamp")
        return self._study.spec.trial.reuses_workers and not leaving and not self._outdated(worker.pod)

    def obstacle(self) -> Cause | None:
        causes = [*(diagnosis.obstacle(pod.body) for pod in self._starting), *self._setbacks.values()]
        return min(filter(None, causes), key=lambda cause: cause.reason, default=None)

    @contextlib.asynccontextmanager
    async def workspace(self, number: int) -> AsyncIterator[Workspace]:
        yield Workspace(pods.trial_directory(self._study, number))

    async def _try_once(self) -> PodWorker | Cause | None:
        """A worker, or why there is none, or None if the next try needs no pause."""
        pod = self._track(f"{names.stem(self._study.metadata)}-w{secrets.token_hex(3)}")
        study, confinement, worker = self._study, self._confinement, None
        self._starting.add(pod)
        creation = asyncio.create_task(self._create(pod, study, confinement))
        try:
            await asyncio.shield(creation)
            await pod.until(lambda: diagnosis.address(pod.body) or self._hopeless(pod))
            if pod.loss:
                raise pod.loss
            if self._hopeless(pod):
                return diagnosis.obstacle(pod.body) if confinement == self._confinement and _is_root(pod) else None
            worker = await self._greet(pod)
            return worker
        except ApiError as error:
            if study is not self._study:
                return None
            if error.status in (400, 422) and "admission webhook" not in str(error) and "Policy" not in str(error):
                raise CannotRunError(Cause("InvalidPod", f"spec.trial does not make a valid pod: {error}")) from error
            return diagnosis.refusal(error) if confinement == self._confinement else None
        except WorkerLostError as loss:
            if loss.cause.reason == "StartError" and pods.PYTHON in loss.cause.message:
                message = f"spec.trial.image needs Python 3.10 or later, as {pods.PYTHON} on its PATH. {loss}"
                raise CannotRunError(Cause("NoPython", message)) from loss
            return loss.cause
        finally:
            self._starting.discard(pod)
            if not worker:
                deletion = asyncio.create_task(self._discard(pod, creation))
                self._deletions.add(deletion)
                deletion.add_done_callback(self._deletions.discard)
                await asyncio.shield(deletion)

    async def _create(self, pod: Pod, study: Study, confinement: Confinement) -> None:
        if not self._bundled:
            await self._api.create(path("configmaps", self._namespace), bundle.config_map(study.metadata))
            self._bundled = True
        body = pods.worker_pod(study, pod.name, token_hash(self._token(pod)), confinement)
        await self._api.create(path("pods", self._namespace), body, insist=False)  # a webhook may be down

    async def _greet(self, pod: Pod) -> PodWorker:
        worker = self._connect(pod)
        try:
            await worker.poll(0, 0)
        except BaseException:
            await worker.disconnect()
            raise
        return worker

    async def _discard(self, pod: Pod, creation: asyncio.Task[None]) -> None:
        """A launch may be cancelled at any moment. Neither of its calls is cut short, or a pod could be left behind."""
        with contextlib.suppress(ApiError):
            await creation
        with contextlib.suppress(ApiError):
            await pod.delete()
        self._pods.pop(pod.name, None)

    def _hopeless(self, pod: Pod) -> bool:
        may_mend = _is_root(pod) and "runAsUser" not in pod.body["spec"].get("securityContext", {})
        return bool(pod.loss or self._outdated(pod) or (may_mend and self._confinement > Confinement.NONE))

    def _outdated(self, pod: Pod) -> bool:
        return bool(pod.body["metadata"].get("annotations", {}).get(pods.SHAPE, self._shape) != self._shape)

    def _confine_further(self, cause: Cause) -> bool:
        needed = self._confinement
        if cause.reason == "PodSecurity":
            needed = Confinement.RESTRICTED
        elif "runAsNonRoot" in cause.message:
            needed = Confinement.NOT_ROOT
        further, self._confinement = needed > self._confinement, max(needed, self._confinement)
        return further

    def _track(self, name: str) -> Pod:
        return self._pods.setdefault(name, Pod(self._api, self._namespace, name))

    def _connect(self, pod: Pod) -> PodWorker:
        worker = PodWorker(pod, self._token(pod))
        self._workers.add(worker)
        return worker

    def _token(self, pod: Pod) -> str:
        return key.token(self._key, self._namespace, pod.name)


def _is_root(pod: Pod) -> bool:
    obstacle = diagnosis.obstacle(pod.body)
    return obstacle is not None and "runAsNonRoot" in obstacle.message
