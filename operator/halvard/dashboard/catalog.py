"""The studies on show, and what has been worked out from each since it last changed."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any

from halvard.insight.results import Results
from halvard.studies import Source, StudyError

FRESH_SECONDS = 1.0  # the parts of one view ask together, and share one reading


class Memo:
    """Works each thing out once, however many threads ask. Different things do not wait for each other."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get(self, key: Hashable, work: Callable[[], Any]) -> Any:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._values:
                self._values[key] = work()
            return self._values[key]


class Shown:
    def __init__(self, source: Source, fresh_seconds: float) -> None:
        self.source, self._fresh_seconds = source, fresh_seconds
        self._latest: tuple[Results, Memo] | None = None
        self._stale_at = 0.0
        self._lock = threading.Lock()

    def now(self) -> tuple[Results, Memo]:
        with self._lock:
            if self._latest is None or time.monotonic() >= self._stale_at:
                results = self.source.results()
                if self._latest is None or self._latest[0] is not results:
                    self._latest = results, Memo()
                self._stale_at = time.monotonic() + self._fresh_seconds
            return self._latest

    def edit(self, patch: Any) -> None:
        self.source.edit(patch)
        with self._lock:
            self._stale_at = 0


class Catalog:
    """A request names a study by its key here, and never by a path."""

    def __init__(self, find: Callable[[], dict[str, Source]], fresh_seconds: float = FRESH_SECONDS) -> None:
        self._find, self._fresh_seconds = find, fresh_seconds
        self._shown: dict[str, Shown] = {}
        self.look_again()

    def look_again(self) -> dict[str, Shown]:
        found = self._find().items()
        self._shown = {key: self._shown.get(key) or Shown(source, self._fresh_seconds) for key, source in found}
        return self._shown

    @property
    def names(self) -> list[str]:
        return [*self._shown]

    def __getitem__(self, key: str) -> Shown:
        if shown := self._shown.get(key) or self.look_again().get(key):
            return shown
        raise StudyError(f"There is no study {key} here. It may have been deleted.")
