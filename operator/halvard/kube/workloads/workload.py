"""A worker, as the study loop sees it, that is one object on the cluster and carries out one run."""

import asyncio
import contextlib
import math
import time
from dataclasses import replace

from halvard.api.cause import Cause
from halvard.control.ports import WorkerLostError
from halvard.kube import diagnosis
from halvard.kube.api import ApiError
from halvard.kube.site import Site
from halvard.kube.workloads.judge import Judge, Trouble
from halvard.kube.workloads.logs import ContainerLog
from halvard.kube.workloads.placement import Placement
from halvard.kube.workloads.transcript import Transcript
from halvard_trial.output import Tail
from halvard_trial.protocol import Assignment, Result, Update
from halvard_trial.worker import failures

LAST_WORDS = 5  # seconds for a container that outlives its workload's success
LOG_PATIENCE = 60
LOG_LOST = Cause("LogLost", "It succeeded, but the end of its log could not be read.")
STARTING = Cause("Starting", "Its pods are starting.")


class Workload:
    def __init__(self, site: Site, placement: Placement) -> None:
        self._site, self.placement, self._trial = site, placement, placement.trial
        self._judge = Judge(self._trial, placement.roles)
        self._life: asyncio.Task[Result] | None = None
        self._is_stop_asked = False
        self._news = asyncio.Event()
        self.name = placement.name

    @property
    def held(self) -> Cause | None:
        return None if self._judge.started else self.placement.obstacle or STARTING

    async def start(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._transcript = Transcript(self._site.api, self._trial, self.placement.roles, assignment)
        self._life = asyncio.create_task(self._live())
        self._life.add_done_callback(lambda _: self._news.set())

    async def poll(self, after: int, wait: float) -> Update:
        if not self._life:
            return Update(self.placement.run)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._news.wait(), wait)
        self._transcript.points = [point for point in self._transcript.points if point.sequence > after]
        points, result = list(self._transcript.points), None
        if not self._life.done():
            self._news.clear()
        elif not (points and self._life.exception()):  # what came before a loss is heard first
            result = self._life.result()
        return Update(self._assignment.run, points, result)

    async def stop(self, run: str) -> None:
        if not self._is_stop_asked:
            self._is_stop_asked = True
            self.placement.nudge()

    async def disconnect(self) -> None:
        """Leaves it running."""
        if self._life:
            self._life.cancel()
            await asyncio.gather(self._life, return_exceptions=True)
        await self.placement.settle()

    async def close(self) -> None:
        await self.disconnect()
        await self.placement.remove()

    async def _live(self) -> Result:
        """One that is cut short is gone before that is known, since the trial's next run has the same directory."""
        reading = asyncio.create_task(self._transcript.read(self._news.set, self.placement.nudge))
        reading.add_done_callback(lambda _: self.placement.nudge())
        try:
            result = await self._see_out(reading)
        except WorkerLostError:
            reading.cancel()
            await self.placement.remove()
            raise
        finally:
            reading.cancel()
        started, ended = self._judge.started, self._judge.ended
        seconds = max(0, (ended or time.time()) - started) if started else 0
        if not ended:
            await self.placement.remove()
        output, prints = result.output or self._transcript.tail.text(), self._transcript.reader.prints_per_step
        return replace(result, output=output, seconds=seconds, prints_per_step=prints)

    async def _see_out(self, reading: asyncio.Task[None]) -> Result:
        timeout = self._assignment.timeout or math.inf
        while not (result := self._reason_to_end(reading)):
            if await self.placement.create(self._assignment) and (ending := await self._look()):
                return await (self._succeed(reading) if ending is True else self._fail(ending))
            left = self._judge.started + timeout - time.time() if self._judge.started else math.inf
            if left <= 0:
                return failures.timed_out(timeout)
            if self.held:
                self.placement.check_current()
            await self.placement.rest(left)
        return result

    def _reason_to_end(self, reading: asyncio.Task[None]) -> Result | None:
        if self._is_stop_asked:
            return Result("stopped")
        if reading.done() and isinstance(reading.exception(), TimeoutError):
            return Result("failed", "SlowPattern", "trial.metrics.patterns took too long on one line; simplify them")
        if reading.done():
            reading.result()
        if failure := self._transcript.reader.failure:
            return failures.unreadable(failure)
        return Result("finished") if self._transcript.reader.has_overrun else None

    async def _look(self) -> Trouble | bool:
        body, pods = await self.placement.look()
        if not body or (not self._trial.resource and len(pods) < self._trial.nodes):
            raise diagnosis.deleted(self.placement.name, self.placement.kind)
        before = (self.name, self.held)
        ending = self._judge.judge(body, pods, self._transcript.has_reported)
        self._transcript.see(pods)
        await self.placement.review(body, pods, bool(self._judge.started))
        self.name = next((pod["metadata"]["name"] for pod in reversed(self.placement.roles.primaries(pods))), self.name)
        if before != (self.name, self.held):
            self._news.set()
        return ending

    async def _succeed(self, reading: asyncio.Task[None]) -> Result:
        transcript, source, began = self._transcript, self._trial.metrics, time.monotonic()
        patience = began + LAST_WORDS + (source.last_wait if source else 0)
        transcript.see((await self.placement.look())[1])  # they were listed before the workload was read
        while transcript.is_behind or (not transcript.is_complete and time.monotonic() < patience):
            if (reading.done() or self._is_stop_asked) and (result := self._reason_to_end(reading)):
                return result
            if time.monotonic() > max(patience, transcript.heard_at) + LOG_PATIENCE:
                raise WorkerLostError(LOG_LOST)
            await self.placement.rest(1)
            transcript.see((await self.placement.look())[1])
        if transcript.is_torn:  # an early value would pass for its result
            raise WorkerLostError(LOG_LOST)
        reading.cancel()
        transcript.finish()
        return failures.unreadable(transcript.reader.failure) if transcript.reader.failure else Result("finished")

    async def _fail(self, trouble: Trouble) -> Result:
        if not trouble.is_own:
            raise WorkerLostError(trouble.cause)
        if self._trial.nodes > 1 and self.placement.was_held_up and trouble.time < (self._judge.started or math.inf):
            raise WorkerLostError(Cause("NodesLate", f"{trouble.cause.message} Its other nodes had not started."))
        tail = Tail()
        if trouble.pod:
            with contextlib.suppress(ApiError):  # it costs only the explanation
                tail.feed(
                    await ContainerLog(self._site.api, self._site.namespace, trouble.pod, trouble.container).end()
                )
        reason = "OOMKilled" if failures.raised(tail.text()[-1000:]).reason == "OOMKilled" else trouble.cause.reason
        return Result("failed", reason, trouble.cause.message, tail.text())
