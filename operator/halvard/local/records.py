"""A folder's Trials, of which only those that have changed are read again."""

import os
import threading
import time
from pathlib import Path

from halvard.api.base import in_bulk
from halvard.api.trial import Trial
from halvard.local.folder import read_trial

Stamp = tuple[int, int, int]
COARSEST_CLOCK = 2  # seconds; two writes that are closer may leave a folder the same time


class Records:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: dict[str, tuple[Stamp, Trial]] = {}
        self._settled: Stamp | None = None  # the folder's own, which each write changes by its rename
        self._shown: dict[bool, list[Trial]] = {}
        self._lock = threading.Lock()

    def trials(self, *, running: bool) -> list[Trial]:
        """By number. It is the same list for as long as none has changed."""
        with self._lock:
            self._refresh()
            if running not in self._shown:
                trials = sorted((trial for _, trial in self._known.values()), key=lambda trial: trial.spec.number)
                self._shown[running] = trials if running else [*map(at_rest, trials)]
            return self._shown[running]

    def _refresh(self) -> None:
        began, folder = time.time(), self._path.stat() if self._path.exists() else None
        if folder and _stamp(folder) == self._settled:
            return
        found, changed = {}, False
        with in_bulk():
            for entry in [*os.scandir(self._path)] if folder else []:
                if entry.name.endswith(".json"):
                    stamp, known = _stamp(entry.stat()), self._known.get(entry.name)
                    if not (known and known[0] == stamp):
                        known, changed = (stamp, read_trial(entry.path)), True
                    found[entry.name] = known
        if changed or len(found) != len(self._known):
            self._known, self._shown = found, {}
        self._settled = _stamp(folder) if folder and began - folder.st_mtime > COARSEST_CLOCK else None


def at_rest(trial: Trial) -> Trial:
    """As it really is when no process runs its study."""
    if trial.status.phase != "Running":
        return trial
    return trial.model_copy(update={"status": trial.status.model_copy(update={"phase": "Pending"})})


def _stamp(found: os.stat_result) -> Stamp:
    return found.st_ino, found.st_mtime_ns, found.st_size
