"""The study loop's Launcher on a cluster: worker pods where they can run, and otherwise a workload for each run."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from halvard.api.base import Metadata
from halvard.api.cause import Cause
from halvard.api.study import Study
from halvard.api.tasks.architecture import Hardware
from halvard.control.ports import CannotRunError, Worker, Workspace
from halvard.kube import children, pods, serving
from halvard.kube.api import Api, Body, path
from halvard.kube.policy import Policy
from halvard.kube.site import Site
from halvard.kube.worker import PodWorker
from halvard.kube.worker_launcher import NoPythonError, WorkerLauncher
from halvard.kube.workloads.launcher import WorkloadLauncher, running
from halvard.kube.workloads.roles import WORKLOAD_LABEL


async def stop_everything(api: Api, study: Metadata, policy: Policy) -> None:
    found = await _pods(api, study)
    doomed = [*await running(api, study, policy, found), *((path("pods", study.namespace), pod) for pod in found)]
    for collection, body in doomed:
        await api.delete(f"{collection}/{body['metadata']['name']}")


class ClusterLauncher:
    def __init__(self, api: Api, study: Study, signing_key: bytes, policy: Policy) -> None:
        self._site = Site(api, policy.applied_to(study), policy)
        self._workers, self._workloads = WorkerLauncher(self._site, signing_key), WorkloadLauncher(self._site)
        self._lacks_python = False
        self._study = study
        self._hardware: Hardware | None = None

    def observe(self, pod: Body, deleted: bool) -> None:
        if workload := _workload_of(pod):
            self._workloads.observe(workload)
        else:
            self._workers.observe(pod["metadata"]["name"], None if deleted else pod)

    def update(self, study: Study) -> None:
        """After an edit to the pods' description, those that exist finish their trials and are replaced."""
        self._study, study = study, self._site.policy.applied_to(study)
        study = serving.placed(study, self._hardware) if self._hardware else study
        if pods.shape(study) != pods.shape(self._site.study):
            self._site.has_accepted, self._site.refusal, self._lacks_python = False, None, False
        self._site.study = study
        self._workers.reconsider()
        self._workloads.reconsider()

    def place(self, hardware: Hardware | None) -> Cause | None:
        self._hardware = hardware
        self.update(self._study)
        return None

    async def disconnect(self) -> None:
        await asyncio.gather(self._workers.disconnect(), self._workloads.disconnect())

    async def existing(self) -> list[Worker]:
        found = await _pods(self._site.api, self._site.study.metadata)
        workers = self._workers.existing([pod for pod in found if not _workload_of(pod)])
        return [*workers, *await self._workloads.existing(found)]

    async def launch(self) -> Worker:
        if self._site.study.spec.task and not self._site.trial.has_image:
            remedy = "Set the chart's taskImage, or name one in spec.trial.image."
            raise CannotRunError(Cause("NoTaskImage", f"No image is known for the built-in trainers. {remedy}"))
        if not (self._site.trial.is_workload or self._lacks_python):
            try:
                return await self._workers.launch()
            except NoPythonError as error:
                self._do_without_python(error)
        return await self._workloads.launch()

    def reusable(self, worker: Worker) -> bool:
        return isinstance(worker, PodWorker) and self._workers.reusable(worker)

    def obstacle(self) -> Cause | None:
        causes = [*self._workers.obstacles(), *self._workloads.obstacles()]
        first = min(filter(None, causes), key=lambda cause: (cause.reason, cause.message), default=None)
        return Cause(first.reason, f"{serving.WAITING} {first.message}") if first and self._hardware else first

    @contextlib.asynccontextmanager
    async def workspace(self, number: int) -> AsyncIterator[Workspace]:
        yield Workspace(pods.trial_directory(self._site.study, number))

    def _do_without_python(self, error: NoPythonError) -> None:
        spec, trial = self._site.study.spec, self._site.trial
        needs = {
            "trial.function": trial.function,
            "trial.perWorker": trial.per_worker > 1,
            "pbt": spec.search.scheduler == "pbt",
            "trial.metrics": trial.metrics and not trial.metrics.is_output and not self._site.policy.reader_image,
        }
        if need := next((name for name, is_used in needs.items() if is_used), None):
            message = f"For {need}, spec.trial.image needs Python 3.10 or later, as {pods.PYTHON} on its PATH. {error}"
            raise CannotRunError(Cause("NoPython", message)) from error
        self._lacks_python = True


async def _pods(api: Api, study: Metadata) -> list[Body]:
    return [pod async for pod in api.list(path("pods", study.namespace), children.selector(study))]


def _workload_of(pod: Body) -> str | None:
    return dict[str, str](pod["metadata"].get("labels", {})).get(WORKLOAD_LABEL)
