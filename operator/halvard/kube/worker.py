"""The worker in one slot of a pod."""

import asyncio
import functools
import sys
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from halvard.api.cause import Cause
from halvard.control.client import WorkerClient
from halvard.control.ports import WorkerLostError
from halvard.kube import diagnosis
from halvard.kube.fleet import Fleet
from halvard.kube.tracking import Pod
from halvard_trial.protocol import PORT, Assignment, Update

LONGEST_POLL = 3  # seconds; a longer one would put off the news that a worker is silent
SILENCE = 7  # seconds by which an answer must be late before the Study says so
CONNECT_TIME = 3

T = TypeVar("T")


class PodWorker(WorkerClient):
    def __init__(self, fleet: Fleet, pod: Pod, slot: int, token: str, *, reused: bool) -> None:
        self._host, self._port = diagnosis.address(pod.body) or "unplaced.invalid", PORT + slot
        url = f"http://[{self._host}]:{self._port}" if ":" in self._host else f"http://{self._host}:{self._port}"
        super().__init__(pod.name if pod.slots == 1 else f"{pod.name}/{slot}", url, token)
        self._fleet, self.pod, self._slot, self._reused = fleet, pod, slot, reused
        self._assignment: Assignment | None = None
        self._stop_asked = self._closing = self._lost = False
        self._answers_due: list[float] = []
        self._watch = asyncio.create_task(self._pass_on_loss())

    @property
    def obstacle(self) -> Cause | None:
        silent = any(due + SILENCE < time.monotonic() for due in self._answers_due)
        return diagnosis.silence(self.pod.body, self._port) if silent else None

    async def start(self, assignment: Assignment) -> None:
        self._assignment, self._stop_asked = assignment, False
        if self.pod.slots == 1:
            self._fleet.note_alone(assignment.number)
        await self._ask(functools.partial(super().start, assignment))

    async def poll(self, after: int, wait: float) -> Update:
        wait = min(wait, LONGEST_POLL)
        update = await self._ask(functools.partial(super().poll, after, wait), wait)
        if result := update.result:
            function = self._assignment and self._assignment.function
            # What a command leaves behind, such as ./model.pt, is there for every slot to find.
            self.pod.retired |= not self._reused or result.spoils_worker(bool(function))
            if result.reason == "OOMKilled" and self.pod.slots > 1 and not self._closing:
                raise self._shortage()
            if result.outcome == "interrupted" and not (result.reason or self._closing):
                await self._learn_why()
        return update

    async def stop(self, run: str) -> None:
        self._stop_asked = True
        await self._ask(functools.partial(super().stop, run))

    async def disconnect(self) -> None:
        """Leaves the pod running."""
        self._watch.cancel()
        await super().close()

    async def close(self) -> None:
        self._closing = True
        quiet = self.pod.held != {self._slot} and await self._end_run()
        self.pod.retired |= not quiet
        await self.disconnect()
        await self.pod.release(self._slot)
        if not quiet:  # its run ends only with the pod, once the neighbours have finished theirs
            await self.pod.until(lambda: self.pod.over)

    async def _learn_why(self) -> None:
        """A kubelet ends a pod without deleting it, and may do so for the memory or the disk that the trial took."""

        def deleted() -> bool:
            return "deletionTimestamp" in self.pod.body["metadata"]

        await self.pod.until(lambda: self.pod.loss or deleted(), SILENCE)
        if self.pod.loss and not deleted():
            raise self.pod.loss

    async def _end_run(self) -> bool:
        """False if it may still be running."""
        if self._lost:
            return False
        try:
            update = await self.poll(sys.maxsize, 0)  # beyond every point, so none is sent or taken as judged
            while update.run and not update.result:
                await self.stop(update.run)
                update = await self.poll(sys.maxsize, LONGEST_POLL)
        except WorkerLostError:
            return False
        return True

    async def _ask(self, call: Callable[[], Awaitable[T]], wait: float = 0) -> T:
        self._answers_due.append(due := time.monotonic() + wait)
        try:
            while True:
                try:
                    answer = await call()
                except WorkerLostError as loss:
                    if loss.cause.reason == "WorkerUnreachable" and await self._is_hidden():
                        continue
                    self._lost = True
                    raise self._shortage() if loss.blame_trial and self.pod.slots > 1 else loss from None
                self.pod.answered = True
                return answer
        finally:
            self._answers_due.remove(due)

    async def _is_hidden(self) -> bool:
        """Whether it is the network that keeps it silent, so that a new pod would do no better."""
        if self._stop_asked or self._closing:  # nothing is gained by waiting
            return False
        if self.pod.body["metadata"].get("deletionTimestamp") or diagnosis.stranded(self.pod.body):
            return False
        if not self.pod.answered:
            return self.pod.creation is not None  # an earlier operator's pod must not hold up the study's recovery
        try:
            async with asyncio.timeout(CONNECT_TIME):  # the kernel accepts for a worker that hangs
                (await asyncio.open_connection(self._host, self._port))[1].close()
        except OSError as error:
            return not isinstance(error, ConnectionRefusedError)
        return False

    def _shortage(self) -> WorkerLostError:
        """Whichever trial the lack of memory struck, it may be a neighbour that took it."""
        if self._assignment and not self._closing:
            self._fleet.suspect(self._assignment.number)
        return diagnosis.shortage(self.pod.name)

    async def _pass_on_loss(self) -> None:
        await self.pod.until(lambda: self.pod.loss)
        assert self.pod.loss
        self.lose(self.pod.loss)
