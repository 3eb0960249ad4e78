"""Where a run's raw output goes: its own file, the pod's log, and the tail that its result carries."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from halvard_trial.mirror import Mirror
from halvard_trial.output import Tail
from halvard_trial.output.notes import note
from halvard_trial.protocol import Assignment, banner

LOG_NAME = "output.log"


class Log:
    """Each run's file stays open until the next begins, for what a function's threads print after it returns."""

    def __init__(self, mirror: Mirror | None) -> None:
        self._mirror = mirror
        self._file: BinaryIO | None = None
        self._line_break = ""  # what it takes to reach the start of a line
        self.tail = Tail()

    def begin(self, assignment: Assignment) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
        self._file, self.tail = None, Tail()
        if self._mirror:
            self._mirror.begin(assignment.number)
            self._mirror.write(f"{banner(assignment.number)}\n".encode())
        self._line_break = ""
        Path(assignment.directory).mkdir(parents=True, exist_ok=True)
        self._file = (Path(assignment.log_directory or assignment.directory) / LOG_NAME).open("ab")

    def write(self, data: bytes, stream: str) -> None:
        self.tail.feed(data, stream)
        self._copy(data)

    def warn(self, message: str) -> None:
        line = note("warning", message)
        self.tail.feed(line.encode(), "halvard")
        self._copy(f"{self._line_break}{line}".encode())

    def end(self) -> None:
        if self._mirror:
            self._mirror.end_line()

    def _copy(self, data: bytes) -> None:
        if self._file:
            with suppress(OSError):  # a full disk costs the log, not the training
                self._file.write(data)
                self._file.flush()
        if self._mirror:
            self._mirror.write(data)
        self._line_break = "" if data.endswith(b"\n") else "\n"
