"""The workers that are not running a trial: starting, idle or on their way out.

A trial is chosen only when a worker is ready for it, so none is ever stuck behind a pod that cannot be scheduled.
"""

import asyncio
import time
from collections.abc import Callable
from itertools import filterfalse

from halvard.api.cause import Cause
from halvard.control.ports import CannotRunError, Launcher, Worker

FIRST_REST, LONGEST_REST = 10, 300  # seconds


class Pool:
    def __init__(
        self,
        launcher: Launcher,
        tasks: asyncio.TaskGroup,
        changed: Callable[[], None],
        refused: Callable[[Cause], None],
    ) -> None:
        self._launcher, self._tasks, self._changed, self._refused = launcher, tasks, changed, refused
        self.idle: dict[Worker, float] = {}  # and since when
        self._starting: list[asyncio.Task[None]] = []
        self._leaving: set[asyncio.Task[None]] = set()
        self._setback: Cause | None = None
        self._rest, self._rested_at = 0, 0.0

    def __len__(self) -> int:
        return len(self.idle) + len(self._starting) + len(self._leaving)

    def take(self) -> Worker:
        return self.idle.popitem()[0]

    def offer(self, worker: Worker) -> None:
        self.idle[worker] = time.monotonic()
        self._changed()

    def dismiss(self, worker: Worker) -> None:
        self._leave(self._tasks.create_task(worker.close()))

    def keep_only(self, fits: Callable[[Worker], bool]) -> None:
        for worker in [*filterfalse(fits, self.idle)]:
            del self.idle[worker]
            self.dismiss(worker)

    def hold_back(self, setback: Cause | None) -> None:
        """Takes what each run came up against, if it is something that the next would meet too."""
        if not setback:
            self._rest = 0
        elif time.monotonic() >= self._rested_at:
            self._setback, self._rest = setback, min(max(FIRST_REST, 2 * self._rest), LONGEST_REST)
            self._rested_at = time.monotonic() + self._rest

    def obstacle(self) -> Cause | None:
        return self._setback if time.monotonic() < self._rested_at else self._launcher.obstacle()

    def resize(self, wanted: int, room: int, linger: float) -> None:
        """Heads for `wanted` workers, with never more than `room`. A spare one stays for `linger` seconds."""
        while self._starting and len(self.idle) + len(self._starting) > wanted:
            launch = self._starting.pop()
            launch.cancel()
            self._leave(launch)
        for worker, since in list(self.idle.items()):
            if len(self.idle) > room or (len(self.idle) > wanted and time.monotonic() - since >= linger):
                del self.idle[worker]
                self.dismiss(worker)
        while len(self.idle) + len(self._starting) < wanted and len(self) < room:
            self._starting.append(self._tasks.create_task(self._launch()))

    async def _launch(self) -> None:
        try:
            await asyncio.sleep(self._rested_at - time.monotonic())
            self.offer(await self._launcher.launch())
        except CannotRunError as refusal:
            self._refused(refusal.cause)
        finally:
            self._forget(asyncio.current_task())

    def _leave(self, task: asyncio.Task[None]) -> None:
        self._leaving.add(task)
        task.add_done_callback(self._forget)

    def _forget(self, task: asyncio.Task[None] | None) -> None:
        self._starting = [launch for launch in self._starting if launch is not task]
        self._leaving.discard(task)
        self._changed()
