"""Workers that outlive one study for a while, so that the next need not wait for their imports."""

import asyncio
import contextlib
import secrets
from dataclasses import replace
from pathlib import Path

from halvard.api.cause import Cause
from halvard.api.spec import StudySpec
from halvard.control.ports import Worker
from halvard.local.folder import StudyFolder
from halvard.local.launcher import LocalLauncher
from halvard.local.worker import LocalWorker
from halvard_trial import threads
from halvard_trial.protocol import Assignment, Update

IDLE_SECONDS = 20
DECISIVE = (*threads.VARIABLES, "PYTHON", "CUDA_", "HALVARD_")  # how the variables that bear on a trainer begin


class Spares:
    """Belongs to one event loop."""

    def __init__(self) -> None:
        self._idle: dict[LocalWorker, tuple[dict[str, str], asyncio.Event]] = {}
        self._keepers: set[asyncio.Task[None]] = set()

    def take(self, environment: dict[str, str]) -> LocalWorker | None:
        """Those that were started with another environment end, since they would only hold memory."""
        for worker, (own, released) in list(self._idle.items()):
            released.set()
            if own == environment and not worker.exited.done():
                del self._idle[worker]
                return worker
        return None

    def give(self, worker: LocalWorker, environment: dict[str, str]) -> None:
        self._idle[worker] = entry = environment, asyncio.Event()
        self._keepers.add(keeper := asyncio.create_task(self._keep(worker, entry)))
        keeper.add_done_callback(self._keepers.discard)

    async def close(self) -> None:
        for _, released in self._idle.values():
            released.set()
        await asyncio.gather(*self._keepers)

    async def _keep(self, worker: LocalWorker, entry: tuple[dict[str, str], asyncio.Event]) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(entry[1].wait(), IDLE_SECONDS)
        if self._idle.get(worker) is entry:
            del self._idle[worker]
            worker.terminate()
            await worker.close()


class _Loan:
    """A worker that goes back when it is closed, unless it is still running something."""

    held: Cause | None = None

    def __init__(self, worker: LocalWorker, spares: Spares, environment: dict[str, str]) -> None:
        self._worker, self._spares, self._environment = worker, spares, environment
        self.name, self._is_busy, self._is_closed = worker.name, False, False
        self._mark = f"{secrets.token_hex(4)}-"  # runs are named alike in every study, and a worker repeats none

    async def start(self, assignment: Assignment) -> None:
        self._is_busy = True
        await self._worker.start(replace(assignment, run=self._mark + assignment.run))

    async def poll(self, after: int, wait: float) -> Update:
        update = await self._worker.poll(after, wait)
        self._is_busy = not update.result
        return replace(update, run=update.run and update.run.removeprefix(self._mark))

    async def stop(self, run: str) -> None:
        await self._worker.stop(self._mark + run)

    async def close(self) -> None:
        if self._is_busy:
            await self._worker.close()
        elif not self._is_closed:
            self._spares.give(self._worker, self._environment)
        self._is_closed = True


class ThriftyLauncher(LocalLauncher):
    def __init__(
        self, spec: StudySpec, folder: StudyFolder, project: Path, environment: dict[str, str], spares: Spares
    ) -> None:
        super().__init__(spec, folder, project, environment)
        self._spares, self._loans = spares, list[_Loan]()

    async def launch(self) -> Worker:
        decisive = {name: value for name, value in self._environment.items() if name.startswith(DECISIVE)}
        worker = self._spares.take(decisive) or await LocalWorker.launch(self.project, self._environment)
        self._loans.append(loan := _Loan(worker, self._spares, decisive))
        return loan

    async def close(self) -> None:
        await asyncio.gather(*(loan.close() for loan in self._loans))
