"""Keeps a cancelled loop's workers and workspaces for the next, as a cluster keeps its pods."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from halvard.api.cause import Cause
from halvard.api.tasks.architecture import Hardware
from halvard.control.ports import Launcher, Worker, Workspace
from halvard_trial.protocol import Assignment, Update


class _Kept:
    """A worker that is among `existing` until it is closed."""

    held: Cause | None = None

    def __init__(self, worker: Worker, existing: list[Worker]) -> None:
        self._worker, self._existing, self.name = worker, existing, worker.name
        existing.append(self)

    async def start(self, assignment: Assignment) -> None:
        await self._worker.start(assignment)

    async def poll(self, after: int, wait: float) -> Update:
        return await self._worker.poll(after, wait)

    async def stop(self, run: str) -> None:
        await self._worker.stop(run)

    async def close(self) -> None:
        if self in self._existing:
            self._existing.remove(self)
        await self._worker.close()


class Handover:
    """A Launcher around another."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._workers: list[Worker] = []
        self._left: dict[int, tuple[Workspace, AsyncExitStack]] = {}

    async def existing(self) -> list[Worker]:
        return [*self._workers]

    async def launch(self) -> Worker:
        return _Kept(await self._launcher.launch(), self._workers)

    def place(self, hardware: Hardware | None) -> Cause | None:
        return self._launcher.place(hardware)

    def reusable(self, worker: Worker) -> bool:
        return self._launcher.reusable(worker)

    def obstacle(self) -> Cause | None:
        return self._launcher.obstacle()

    @asynccontextmanager
    async def workspace(self, number: int) -> AsyncIterator[Workspace]:
        """A command that still runs there needs it as it is, neither tidied nor prepared again."""
        async with AsyncExitStack() as stack:
            if number in self._left:
                workspace, left = self._left.pop(number)
                stack.push_async_exit(left)
            else:
                workspace = await stack.enter_async_context(self._launcher.workspace(number))
            try:
                yield workspace
            except asyncio.CancelledError:
                self._left[number] = workspace, stack.pop_all()
                raise

    async def tidy(self) -> None:
        """The workspaces that no loop took up again."""
        while self._left:
            await self._left.popitem()[1][1].aclose()
