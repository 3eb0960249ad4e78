"""Keeps the stored Trials up with the search.

A short trial costs two writes, one before it starts and one for its result. Progress is written only for longer ones.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TypeVar

from halvard.api import names, revisions
from halvard.api.base import Metadata
from halvard.api.cause import Cause
from halvard.api.revisions import Revision
from halvard.api.trial import Trial
from halvard.control.ports import Store
from halvard.search.goals import Metrics
from halvard.search.history import History
from halvard.search.record import Record

FIRST_PROGRESS = 1  # seconds after the start
LATER_PROGRESS = 3
WRITES_AT_ONCE = 8
ENDED = ("Succeeded", "Pruned", "Failed")

T = TypeVar("T")


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


async def write_all(write: Callable[[T], Awaitable[None]], items: list[T]) -> None:
    for first in range(0, len(items), WRITES_AT_ONCE):
        await asyncio.gather(*map(write, items[first : first + WRITES_AT_ONCE]))


@dataclass
class Entry:
    """What a Trial says beyond what the search knows. It is dropped once the trial has ended and is stored."""

    stored: bool = False
    worker: str | None = None
    start_time: str | None = None
    held: Cause | None = None
    output: str | None = None
    glimpse: Metrics = field(default_factory=dict)
    furthest: float = 0
    fruitless_losses: int = 0
    progress_due: float = 0
    writing: asyncio.Lock = field(default_factory=asyncio.Lock)


class Ledger:
    def __init__(
        self, study: Metadata, revision: Revision, history: History, store: Store, trials: list[Trial]
    ) -> None:
        self._study, self._revision, self._history, self._store = study, revision, history, store
        self.entries = {
            trial.spec.number: Entry(True, status.worker, status.start_time, output=status.output)
            for trial in trials
            if (status := trial.status).phase not in ENDED
        }

    async def begin(self, trial: Record, worker: str) -> None:
        """A run is stored before it starts, so that a restarted operator knows whose run a worker holds."""
        entry = self.entries.setdefault(trial.number, Entry())
        entry.worker, entry.start_time = worker, entry.start_time or timestamp()
        entry.held, entry.progress_due = None, float("inf")
        await self.save(trial)
        entry.progress_due = time.monotonic() + FIRST_PROGRESS
        self._history.changed.add(trial.number)

    async def save(self, trial: Record) -> None:
        if not (entry := self.entries.get(trial.number)):
            return
        async with entry.writing:
            if trial.number not in self.entries:
                return
            self._history.changed.discard(trial.number)
            resource = self._resource(trial, entry)
            await (self._store.update_trial if entry.stored else self._store.create_trial)(resource)
            entry.stored = True
            if resource.status.phase in ENDED:
                del self.entries[trial.number]

    async def catch_up(self) -> None:
        """Writes what no run will: progress, and the paused trials that have been pruned."""
        now, due = time.monotonic(), []
        for number in sorted(self._history.changed & self.entries.keys()):
            trial, entry = self._history.records[number], self.entries[number]
            # Progress up to a verdict stays unwritten, so that a restarted operator reaches that verdict again.
            if trial.phase != "Running" or (now >= entry.progress_due and not trial.verdict):
                entry.progress_due = now + LATER_PROGRESS
                due.append(trial)
        await write_all(self.save, due)

    def _resource(self, trial: Record, entry: Entry) -> Trial:
        status = trial.status()
        status.worker, status.start_time = entry.worker, entry.start_time
        status.output = entry.output
        if trial.phase == "Running" and not trial.metrics:
            status.metrics = entry.glimpse
        if trial.phase == "Running" and entry.held:
            status.phase, status.reason, status.message = "Pending", entry.held.reason, entry.held.message
        if trial.phase == "Succeeded":
            status.score = trial.metrics[self._history.goals.first.metric]
        if trial.phase in ENDED:
            status.completion_time = timestamp()
        spec = trial.spec()
        spec.revision, spec.program = self._revision.number, self._revision.program
        name, labels = names.trial_name(self._study, trial.number), revisions.labels(self._study, spec)
        return Trial(metadata=Metadata(name=name, labels=labels), spec=spec, status=status)
