"""Chooses each next job, with the slow part in a thread and, where that pays, before a worker is free for it."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace

from prometheus_client import Histogram

from halvard.control.threads import in_thread
from halvard.language.adviser import Adviser
from halvard.search import Search
from halvard.search.chooser import Homework
from halvard.search.job import Job

# A setting that is chosen ahead misses one result, so it is done only if a wait would cost this share of a run.
WORTH_PREPARING = 0.002

DECISIONS = Histogram("halvard_decision_seconds", "How long a free worker waited for its next trial to be chosen.")


class Thinker:
    def __init__(self, search: Search, tasks: asyncio.TaskGroup, adviser: Adviser | None = None) -> None:
        self._search, self._tasks, self._adviser = search, tasks, adviser
        self._ahead: asyncio.Task[Homework] | None = None
        self._thinking, self._running = 0.0, 0.0  # seconds, the last time

    def note_run(self, seconds: float) -> None:
        self._running = seconds

    def prepare(self) -> None:
        """For when every worker is busy. With one worker it is not done, so that a study repeats exactly."""
        thinking = self._thinking + (self._adviser.seconds if self._adviser else 0)
        if self._ahead or self._search.spec.parallelism == 1 or not 0 < WORTH_PREPARING * self._running <= thinking:
            return
        if self._adviser:
            self._adviser.consult()
        elif work := self._search.homework():
            self._ahead = self._tasks.create_task(self._think(work))

    async def next_job(self) -> Job | None:
        """None too while a language model is thinking, as the loop has more to do than to wait for that."""
        began, search, adviser = time.monotonic(), self._search, self._adviser
        if adviser and adviser.consult():
            return None
        number = search.next_trial
        ahead, self._ahead = self._ahead, None
        homework = await ahead if ahead else None
        if not (homework and search.suits(homework)):
            homework = await self._think(work) if (work := search.homework()) else None
        if homework and adviser and (advice := adviser.advice):
            homework = replace(homework, advice=advice.params, origin=advice.origin)
        if job := search.ask(homework):
            DECISIONS.observe(time.monotonic() - began)
        if adviser and search.next_trial > number and search.history.records[number].origin:
            adviser.advice = None
        return job

    async def _think(self, work: Callable[[], Homework]) -> Homework:
        began = time.monotonic()
        homework = await in_thread(work)
        self._thinking = time.monotonic() - began
        return homework
