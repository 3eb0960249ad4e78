"""Keeps the Study's stored status up with its search, in as few writes as will do."""

import asyncio

from halvard.api.study import Study, StudyPhase, StudyStatus
from halvard.control import status
from halvard.control.ports import Store
from halvard.search import Search

CLOCK_INTERVAL = 30  # seconds: how stale `activeSeconds` may get when nothing else changes


class Publisher:
    def __init__(self, store: Store, stored: StudyStatus) -> None:
        self._store, self.stored = store, stored
        self.task = stored.task  # goes out with the next report
        self._writing = asyncio.Lock()

    async def declare(self, generation: int | None, phase: StudyPhase, facts: status.Facts) -> None:
        """The state of a study that has no search yet."""
        if (new := status.state(self.stored, generation, phase, facts)) != self.stored:
            await self._write(new)

    async def report(
        self,
        study: Study,
        search: Search,
        revision: int,
        seconds: float,
        state: tuple[StudyPhase, status.Facts],
        held: int = 0,
        last: bool = False,
    ) -> None:
        async with self._writing:
            old, (phase, facts) = self.stored, state
            new = status.progress(old, search, revision, seconds, held).model_copy(update={"task": self.task})
            new = status.state(new, study.metadata.generation, phase, facts | status.advice(search))
            only_the_clock = new.model_copy(update={"active_seconds": old.active_seconds}) == old
            if last or not only_the_clock or new.active_seconds >= old.active_seconds + CLOCK_INTERVAL:
                await self._write(new)

    async def _write(self, new: StudyStatus) -> None:
        await status.write(self._store, self.stored, new)
        self.stored = new
