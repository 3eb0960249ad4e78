"""Runs a folder's study and passes on its steering, as the operator does with the edits to a Study."""

import asyncio

from halvard.api.cause import Cause
from halvard.api.edits import is_live
from halvard.api.study import Study, StudyStatus
from halvard.control.loop import StudyLoop
from halvard.control.ports import Archive, Launcher
from halvard.local.folder import StudyFolder
from halvard.local.merge import differences
from halvard.local.store import FolderStore

LOOK_SECONDS = 0.25


class Attendant:
    def __init__(self, folder: StudyFolder, store: FolderStore, launcher: Launcher, archive: Archive) -> None:
        self._folder, self._store, self._launcher, self._archive = folder, store, launcher, archive
        self._loop = StudyLoop(store.study, store, launcher, archive)
        self._interrupted = False
        self._seen: tuple[int, int] | None = None

    def interrupt(self) -> None:
        self._interrupted = True
        self._loop.interrupt()

    async def run(self) -> StudyStatus:
        await self._recall_steering()
        while True:
            status = await self._run_loop()
            study = await self._store.stored_study()  # an edit may have come as the loop ended
            if status and (self._interrupted or status.observed_generation == study.metadata.generation):
                return status
            await self._take(study)
            self._loop = StudyLoop(study, self._store, self._launcher, self._archive)
            if self._interrupted:
                self._loop.interrupt()

    async def _run_loop(self) -> StudyStatus | None:
        """None at an edit that the running loop cannot take."""
        running = asyncio.create_task(self._loop.run())
        try:
            while not (await asyncio.wait([running], timeout=LOOK_SECONDS))[0]:
                if edited := await self._edited():
                    if not is_live(self._store.study.spec, edited.spec):
                        return None
                    await self._take(edited)
                    self._loop.update(edited)
            return running.result()
        finally:
            running.cancel()
            await asyncio.wait([running])

    async def _edited(self) -> Study | None:
        try:
            found = self._folder.steering_file.stat()
        except FileNotFoundError:
            return None
        if self._seen == (found.st_ino, found.st_mtime_ns):
            return None
        self._seen, study = (found.st_ino, found.st_mtime_ns), await self._store.stored_study()
        return study if study.metadata.generation != self._store.study.metadata.generation else None

    async def _take(self, study: Study) -> None:
        await self._say("The study was steered", differences(self._store.study.spec, study.spec))
        self._store.take(study)

    async def _recall_steering(self) -> None:
        if steering := self._folder.steering():
            await self._say("The manifest changes a steered field, so this no longer holds", steering.overruled)
            where = f"Steering still holds beyond the manifest, until you remove {self._folder.steering_file}"
            await self._say(where, differences(steering.manifest, steering.spec))

    async def _say(self, what: str, changes: list[str]) -> None:
        if changes:
            await self._store.announce(Cause("Steered", f"{what}: {'; '.join(changes)}."), warning=True)
