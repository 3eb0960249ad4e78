"""A pod's log: each run's output, after its banner.

Where several slots share it, each line starts with `[slot 1, trial 7] `, and `of_slot` gives one slot's log back.
"""

from __future__ import annotations

import os
import re
import select
from collections.abc import Iterable, Iterator
from contextlib import suppress

_TAG = re.compile(rb"\[slot (\d+), trial \d+\] ")
_STDOUT = 1


class Mirror:
    """Copies the output as it comes."""

    _is_in_a_line = False

    def begin(self, trial: int) -> None:
        self.end_line()

    def write(self, data: bytes) -> None:
        self._is_in_a_line = not data.endswith(b"\n")
        self._pass_on(data)

    def end_line(self) -> None:
        if self._is_in_a_line:
            self.write(b"\n")

    def _pass_on(self, data: bytes) -> None:
        with suppress(OSError):
            while data:
                data = data[os.write(_STDOUT, data) :]


class SharedMirror(Mirror):
    """Writes whole lines, cut to a length that a pipe never mixes with another writer's."""

    def __init__(self, slot: int) -> None:
        self._slot = slot
        self._tag = self._unfinished = b""

    def begin(self, trial: int) -> None:
        super().begin(trial)
        self._tag = b"[slot %d, trial %d] " % (self._slot, trial)

    def _pass_on(self, data: bytes) -> None:
        room = select.PIPE_BUF - len(self._tag) - 1
        *lines, self._unfinished = (
            line[start : start + room]
            for line in (self._unfinished + data).split(b"\n")
            for start in range(0, len(line) or 1, room)
        )
        for line in lines:
            super()._pass_on(self._tag + line + b"\n")


def of_slot(lines: Iterable[bytes], slot: int) -> Iterator[bytes]:
    """The log that this slot would have written in a pod of its own."""
    return (line[tag.end() :] for line in lines if (tag := _TAG.match(line)) and int(tag[1]) == slot)
