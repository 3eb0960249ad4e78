"""Follows the event files under a folder, and names their scalars."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from halvard_trial.protocol import Assignment
from halvard_trial.sources.base import Source, Unreadable
from halvard_trial.sources.events import EventFile, Scalar
from halvard_trial.sources.timeline import Timeline

_SPLITS = ("train", "validation", "valid", "val", "eval", "test")


class TensorBoard(Source):
    interval = 0.5

    def __init__(self, assignment: Assignment, path: Path, since: float) -> None:
        self.path = path
        self._since = min(since, time.time())
        self._objectives = assignment.objectives
        self._timeline = Timeline(assignment)
        self._files: dict[Path, EventFile] = {}
        self._owners: dict[str, str] = {}  # the full name of the series that each name stands for
        self._old = {file: changed for file, changed in self._listing() if changed < since}

    def poll(self) -> Iterator[str]:
        scalars: list[Scalar] = []
        for path, changed in self._listing():
            if changed != self._old.get(path):
                file = self._files.setdefault(path, EventFile(path, "/".join(path.parent.relative_to(self.path).parts)))
                with suppress(FileNotFoundError):
                    scalars += (new for new in file.read() if path not in self._old or new.time >= self._since)
        for scalar in sorted(scalars, key=lambda scalar: scalar.time):
            yield from self._timeline.add(self._name(scalar), scalar)

    def finish(self, is_dropped: threading.Event) -> Iterator[str]:
        yield from self.poll()
        yield from self._timeline.finish()

    def describe(self) -> str:
        if not self.path.is_dir():
            return f"{self.path}, which is not a folder"
        return f"the folder {self.path}" + ("" if self._files else ", in which this run wrote no event file")

    def _listing(self) -> Iterator[tuple[Path, float]]:
        for folder, _, names in os.walk(self.path):
            for path in (Path(folder, name) for name in sorted(names) if "tfevents" in name):
                with suppress(FileNotFoundError):
                    yield path, path.stat().st_ctime

    def _name(self, scalar: Scalar) -> str:
        """An objective is a whole tag, after as many of the folders above it as it takes to tell it from others."""
        folders = scalar.folder.split("/") if scalar.folder else []
        spellings = ["/".join([*folders[first:], scalar.tag]) for first in range(len(folders) + 1)]
        usual = spellings[-2] if folders and folders[-1] in _SPLITS else scalar.tag
        name, full = next((name for name in spellings if name in self._objectives), usual), spellings[0]
        owner = self._owners.setdefault(name, full)
        if name in self._objectives and owner not in (full, name):
            raise Unreadable(f"{name} could be {owner} or {full} in {self.path}; name one of them in the study")
        return name if owner == full else full
