"""When a container's workers have all been idle and unheard for long enough to give up its GPU."""

from __future__ import annotations

import mmap
import time
from collections.abc import Iterator
from contextlib import contextmanager

_DOUBLE = 8


class Idleness:
    """Its memory is shared with the processes that are forked afterwards."""

    def __init__(self, slots: int) -> None:
        self._last_contact = memoryview(mmap.mmap(-1, _DOUBLE)).cast("d")
        self._busy = mmap.mmap(-1, slots)
        self.note_contact()

    def note_contact(self) -> None:
        self._last_contact[0] = time.monotonic()

    @contextmanager
    def busy(self, slot: int) -> Iterator[None]:
        self._busy[slot] = 1
        yield
        self.note_contact()  # an operator that was away gets the full time to come for the result
        self._busy[slot] = 0

    def since(self) -> float:
        return time.monotonic() if any(self._busy[:]) else self._last_contact[0]
