"""What all sources share, and the loop that follows one."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import BinaryIO

from halvard_trial.output.notes import note


class Unreadable(Exception):
    """Waiting will not help, and what was read so far may not be the result. The message says what to change."""


class Source(ABC):
    interval = 0.25  # seconds between two polls

    @abstractmethod
    def poll(self) -> Iterator[str]:
        """Whole lines with what is new."""

    def finish(self, is_dropped: threading.Event) -> Iterator[str]:
        """The rest, once the program has ended."""
        return self.poll()

    @abstractmethod
    def describe(self) -> str:
        """Where it has looked, to follow "found no loss in"."""

    def close(self) -> None:  # noqa: B027
        pass


class Follower:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._has_ended = threading.Event()
        self._is_dropped = threading.Event()

    def end(self) -> None:
        """The program has ended, so it is time for the last read."""
        self._has_ended.set()

    def drop(self) -> None:
        """Nobody wants the rest."""
        self._is_dropped.set()
        self._has_ended.set()

    def run(self, out: BinaryIO) -> None:
        for lines in self._lines():
            out.write(lines.encode(errors="replace"))
            out.flush()

    def _lines(self) -> Iterator[str]:
        try:
            while not self._has_ended.wait(self._source.interval):
                yield from self._source.poll()
            if not self._is_dropped.is_set():
                yield from self._source.finish(self._is_dropped)
                yield note("source", self._source.describe())
        except Exception as problem:  # a silent end would leave an early value as the result
            yield failure(problem)
        finally:
            self._source.close()


def failure(problem: Exception) -> str:
    return note("error", str(problem) if isinstance(problem, Unreadable) else f"cannot read the metrics: {problem}")
