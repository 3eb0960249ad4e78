"""Turns the logs of a workload's reporting containers, one after another, into points."""

import asyncio
import functools
import time
from collections.abc import Callable, Iterator
from typing import Any

import regex

from halvard.api.template import TrialTemplate
from halvard.control.threads import in_thread
from halvard.kube.api import Api, ApiError, Body
from halvard.kube.diagnosis import container_statuses
from halvard.kube.workloads.logs import ContainerLog
from halvard.kube.workloads.roles import READER, Roles
from halvard_trial.output import OutputReader, Tail
from halvard_trial.protocol import Assignment, Point

PATTERN_TIME = 5  # seconds for one line, so that no study's pattern can hold a thread of the operator for good


class Transcript:
    def __init__(self, api: Api, trial: TrialTemplate, roles: Roles, assignment: Assignment) -> None:
        self._api, self._roles = api, roles
        self._relayed = bool(trial.metrics and not trial.metrics.is_output)
        self.reader = OutputReader(assignment, compile=TimedPattern)
        self.tail = Tail()
        self.points: list[Point] = []
        self.has_reported = False
        self._logs: dict[tuple[str, str], ContainerLog] = {}
        self._has_ended: dict[tuple[str, str], bool] = {}  # for each container that has started, in that order
        self._read: set[tuple[str, str]] = set()
        self._restarts: dict[tuple[str, str], int] = {}
        self._whole: set[tuple[str, str]] = set()  # whose latest stream ended as it should
        self._news = asyncio.Event()
        self.heard_at = time.monotonic()

    @property
    def is_behind(self) -> bool:
        """A container has ended, and not all that it wrote has been read."""
        return any(ended and key not in self._read for key, ended in self._has_ended.items())

    @property
    def is_torn(self) -> bool:
        """A log went before its end was read."""
        return not self._read <= self._whole

    @property
    def is_complete(self) -> bool:
        return self._has_ended.keys() <= self._read

    def see(self, pods: list[Body]) -> None:
        present = {pod["metadata"]["name"] for pod in pods}
        self._has_ended |= {key: True for key in self._has_ended if key[0] not in present}
        for pod in self._roles.primaries(pods):
            metadata = pod["metadata"]
            statuses = {each["name"]: each for each in container_statuses(pod)}
            for name in [READER] if self._relayed else [each["name"] for each in self._roles.containers(pod)]:
                key, state = (metadata["name"], name), statuses.get(name, {}).get("state", {})
                if "running" in state or "terminated" in state:
                    if self._restarts.get(key) != statuses[name]["restartCount"]:
                        self._restarts[key] = statuses[name]["restartCount"]
                        self._read.discard(key)
                    self._logs.setdefault(key, ContainerLog(self._api, metadata["namespace"], *key))
                    self._has_ended[key] = "terminated" in state
        self._news.set()

    async def read(self, changed: Callable[[], None], ended: Callable[[], None]) -> None:
        """For ever. Calls `changed` at new points, and `ended` at the end of a log.

        Raises TimeoutError if a pattern is too slow.
        """
        closed = None
        while True:
            self._news.clear()
            key = next((key for key in self._has_ended if key not in self._read), None)
            had_ended, restarts = (self._has_ended[key], self._restarts[key]) if key else (False, 0)
            is_over = bool(key and await self._follow(key, changed))
            if is_over and (had_ended or key != closed):  # the stream ends before the pod's status says so
                closed = key
                ended()
            if key and is_over and had_ended and restarts == self._restarts[key]:
                self._read.add(key)
            else:
                await self._news.wait()

    def finish(self) -> None:
        self.points += self.reader.finish()
        self._note_warnings()

    async def _follow(self, key: tuple[str, str], changed: Callable[[], None]) -> bool:
        """False if it broke off, and there may be more to be had."""
        try:
            async for data in self._logs[key].follow():
                self._whole.discard(key)
                self.heard_at = time.monotonic()
                if points := await in_thread(functools.partial(self._parse, data, "/".join(key))):
                    self.points += points
                    self.has_reported = True
                    changed()
        except ApiError as error:
            if error.status == 403:
                raise
            return error.status in (400, 404)  # its container or its pod is gone
        self._whole.add(key)
        return True

    def _parse(self, data: bytes, stream: str) -> list[Point]:
        self.tail.feed(data, stream)
        points = self.reader.feed(data, stream, time.monotonic())
        self._note_warnings()
        return points

    def _note_warnings(self) -> None:
        for warning in self.reader.take_warnings():
            self.tail.feed(f"halvard: {warning}\n".encode(), "warnings")


class TimedPattern:
    def __init__(self, pattern: str) -> None:
        self._pattern = regex.compile(pattern)

    def finditer(self, text: str) -> Iterator[Any]:
        return self._pattern.finditer(text, timeout=PATTERN_TIME, concurrent=True)
