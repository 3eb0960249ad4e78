"""Recognises the lines that a log stream sends again after it reconnects."""

from __future__ import annotations

MAX_REMEMBERED_LINES = 100_000


class Replays:
    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._is_replaying = False

    def is_old(self, text: str, goes_back: bool) -> bool:
        """A repeated line that names an earlier step is old, and so are the lines after it until one is new."""
        fingerprint = hash(text)
        self._is_replaying = (self._is_replaying or goes_back) and fingerprint in self._seen
        if len(self._seen) < MAX_REMEMBERED_LINES:
            self._seen.add(fingerprint)
        return self._is_replaying
