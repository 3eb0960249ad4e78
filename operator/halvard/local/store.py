"""The study loop's Store, in a folder."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol, TypeVar

from halvard.api.cause import Cause
from halvard.api.spec import StudySpec
from halvard.api.study import Study, StudyStatus
from halvard.api.trial import Trial
from halvard.local.files import write_atomically
from halvard.local.folder import StudyFolder, study_json, trial_json

T = TypeVar("T")


class Observer(Protocol):
    """Hears of each change once it is stored."""

    def trial_changed(self, trial: Trial) -> None: ...

    def status_changed(self, status: StudyStatus) -> None: ...

    def spec_changed(self, spec: StudySpec) -> None: ...

    def announced(self, cause: Cause, *, warning: bool) -> None: ...


class FolderStore:
    def __init__(self, folder: StudyFolder, study: Study, observer: Observer) -> None:
        self._folder, self.study, self._observer = folder, study, observer
        # One thread, so that writes land in order even when the task that asked for one is cancelled.
        self._writer = ThreadPoolExecutor(max_workers=1)

    def take(self, study: Study) -> None:
        self.study = study
        self._observer.spec_changed(study.spec)

    async def trials(self) -> list[Trial]:
        return await self._in_turn(self._folder.trials)

    async def stored_study(self) -> Study:
        """With any steering, and with the last status that a cancelled loop was still writing."""
        return await self._in_turn(self._folder.study)

    async def create_trial(self, trial: Trial) -> None:
        await self.update_trial(trial)

    async def update_trial(self, trial: Trial) -> None:
        await self._write(self._folder.record_file(trial.spec.number), trial_json(trial))
        self._observer.trial_changed(trial)  # the loop makes a new one for each write, so it needs no copy

    async def update_status(self, status: StudyStatus) -> None:
        stored = self.study.model_copy(update={"status": status.model_copy(deep=True)})
        await self._write(self._folder.study_file, study_json(stored))
        self._observer.status_changed(stored.status)

    async def publish(self, name: str, data: dict[str, str]) -> None:
        config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}
        await self._write(self._folder.published_file, json.dumps(config_map, indent=2) + "\n")

    async def announce(self, cause: Cause, *, warning: bool = False) -> None:
        self._observer.announced(cause, warning=warning)

    def close(self) -> None:
        """Returns once no write is under way."""
        self._writer.shutdown()

    async def _write(self, path: Path, text: str) -> None:
        await self._in_turn(lambda: write_atomically(path, text))

    async def _in_turn(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._writer, work)
