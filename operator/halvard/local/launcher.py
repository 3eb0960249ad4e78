"""The study loop's Launcher, with processes in place of pods."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from weakref import WeakSet

from halvard.api.cause import Cause
from halvard.api.spec import StudySpec
from halvard.api.tasks.architecture import Hardware
from halvard.control.ports import Worker, Workspace
from halvard.local.environment import lone_node
from halvard.local.folder import StudyFolder
from halvard.local.gpus import Gpus
from halvard.local.mirror import Mirrored, mirror, tidy
from halvard.local.worker import LocalWorker
from halvard_trial import threads

MEASURED_HERE = Cause(
    "MeasuredHere", "hardware.nodeSelector needs a cluster, so latency and energy are measured on this machine instead."
)


class LocalLauncher:
    def __init__(self, spec: StudySpec, folder: StudyFolder, project: Path, environment: dict[str, str]) -> None:
        self._folder = StudyFolder(folder.path.resolve())
        self.gpus = Gpus(spec, environment)
        self.project, self._environment = project, threads.divided(environment, self.gpus.trials_at_once)
        self._isolates = bool(spec.trial and spec.trial.command and not spec.trial.reuse)
        self._trial = spec.trial
        self._resumes = spec.promotion == "resume"
        self._workers: WeakSet[LocalWorker] = WeakSet()

    async def existing(self) -> list[Worker]:
        return []  # workers end with the process that started them

    async def launch(self) -> Worker:
        gpus = await self.gpus.take()
        try:
            worker = await LocalWorker.launch(self.project, lone_node(self._trial) | self._environment | gpus)
        except BaseException:
            self.gpus.give_back(gpus)
            raise
        worker.exited.add_done_callback(lambda _: self.gpus.give_back(gpus))
        self._workers.add(worker)
        return worker

    async def close(self) -> None:
        """Ends the workers that a loop leaves when it fails."""
        await asyncio.gather(*(worker.close() for worker in self._workers))

    def place(self, hardware: Hardware | None) -> Cause | None:
        return MEASURED_HERE if hardware and hardware.node_selector else None

    def reusable(self, worker: Worker) -> bool:
        return True  # a command is a new process in a new folder anyway

    def obstacle(self) -> Cause | None:
        return None

    @asynccontextmanager
    async def workspace(self, number: int) -> AsyncIterator[Workspace]:
        directory = self._folder.trial_directory(number)
        if not self._isolates:
            yield Workspace(str(directory), str(self.project))
            return
        work = directory / "work"
        made = await asyncio.to_thread(self._prepare, work)
        try:
            yield Workspace(str(directory), str(work))
            made.check_shared()
        finally:
            await asyncio.to_thread(tidy, self.project, work, made.copies)

    def _prepare(self, work: Path) -> Mirrored:
        if work.exists() and not self._resumes:
            shutil.rmtree(work)
        return mirror(self.project, work, leave_out=self._folder.path)
