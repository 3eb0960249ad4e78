"""What the main thread sleeps on: readable pipes, signals, and nudges from other threads."""

from __future__ import annotations

import os
import selectors
import signal
import time
from collections.abc import Callable
from contextlib import suppress

_LONGEST_SLEEP = 3600.0  # selectors refuse an infinite timeout


class Events:
    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
        nudges, self._nudge = os.pipe()
        os.set_blocking(self._nudge, False)
        self.watch(nudges, lambda: os.read(nudges, 4096))
        signal.set_wakeup_fd(self._nudge, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)  # only a handled signal wakes us

    def watch(self, descriptor: int, on_readable: Callable[[], object]) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ, on_readable)

    def forget(self, descriptor: int) -> None:
        with suppress(KeyError):
            self._selector.unregister(descriptor)

    def wake(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._nudge, b"\0")

    def wait(self, deadline: float) -> None:
        for key, _ in self._selector.select(min(deadline - time.monotonic(), _LONGEST_SLEEP)):
            key.data()
