"""Keeps time for `budget.duration`, since the search has no clock."""

import time

from halvard.api.spec import StudySpec
from halvard.search import Search
from halvard_trial.duration import seconds


class Clock:
    def __init__(self, active_seconds: float) -> None:
        self._zero = time.monotonic() - active_seconds
        self._runs = 0
        self._longest_run: float = 0
        self._pace: float = 0  # seconds for each unit of the resource

    @property
    def active_seconds(self) -> float:
        return time.monotonic() - self._zero

    def note_run(self, resource: float, took: float) -> None:
        """The longest run says most of a full training, as starting up is the least part of it."""
        self._runs += 1
        if resource >= self._longest_run and resource > 0:
            self._longest_run, self._pace = resource, took / resource

    def inform(self, search: Search, spec: StudySpec) -> None:
        if not spec.budget.duration:
            return search.update(spec)
        duration = seconds(spec.budget.duration)
        left, needed = duration - self.active_seconds, min(duration / 10, 60)
        if self._runs > spec.parallelism or left < 0.75 * duration:  # each worker's first run includes its imports
            needed += 2 * self._pace * (search.scheduler.full or 1)  # twice, since a worker must first come free
        return search.update(spec, elapsed=self.active_seconds, hurry=left < needed)
