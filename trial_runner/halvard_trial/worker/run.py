"""One run's points and result: written by the main thread, read by the HTTP threads."""

from __future__ import annotations

import threading
from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter

from halvard_trial.protocol import Assignment, Point, Result, Update

POINTS_PER_REPLY = 2_000
VALUES_PER_REPLY = 20_000
DELIVERED_POINTS_KEPT = 10_000
MAX_LATEST_METRICS = 256

_sequence = attrgetter("sequence")


class Run:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.result: Result | None = None
        self.is_stop_asked = False
        self.judged = 0  # the operator has seen the points up to this one
        self.collected = threading.Event()  # the result has been sent
        self._changed = threading.Condition()
        self._last_sequence = 0
        self._points: list[Point] = []
        self._rung_points: list[Point] = []  # older than all of `_points`
        self._rungs_ahead = assignment.rungs
        self._latest_step: int | float | None = None
        self._latest: dict[str, float] = {}

    def add(self, points: Sequence[Point], result: Result | None = None) -> None:
        if not points and result is None:
            return
        with self._changed:
            for point in points:
                self._points.append(point)
                self._last_sequence = point.sequence
                self._note_latest(point)
            self.result = result
            self._changed.notify_all()

    def acknowledge(self, sequence: int) -> None:
        with self._changed:
            if self.judged < sequence <= self._last_sequence:  # a higher number is from a poll for an earlier run
                self.judged = sequence
                self._forget_delivered()

    def update(self, after: int, wait: float) -> Update:
        with self._changed:
            self._changed.wait_for(lambda: self._last_sequence > after or self.result is not None, wait)
            first = bisect_right(self._points, after, key=_sequence)
            points = [point for point in self._rung_points if point.sequence > after]
            points = _one_reply(points + self._points[first : first + POINTS_PER_REPLY])
            is_all = not points or points[-1].sequence == self._last_sequence
            return Update(self.assignment.run, points, self.result if is_all else None)

    def latest(self) -> tuple[int | float | None, dict[str, float]]:
        with self._changed:
            return self._latest_step, dict(self._latest)

    def _note_latest(self, point: Point) -> None:
        if point.step is not None:
            self._latest_step = point.step
        for name, value in point.metrics.items():
            if name in self._latest or len(self._latest) < MAX_LATEST_METRICS or name in self.assignment.objectives:
                self._latest[name] = value

    def _forget_delivered(self) -> None:
        """A restarted operator polls from 0 again, and needs the rungs' values however old they are."""
        excess = max(0, bisect_right(self._points, self.judged, key=_sequence) - DELIVERED_POINTS_KEPT)
        for point in self._points[:excess]:
            if point.step is None or not point.settled or self.assignment.objectives[0] not in point.metrics:
                continue
            if any(rung <= point.step for rung in self._rungs_ahead):
                self._rungs_ahead = [rung for rung in self._rungs_ahead if rung > point.step]
                self._rung_points.append(point)
            elif self._rung_points and self._rung_points[-1].step == point.step:
                if len(self._rung_points) > 1 and self._rung_points[-2].step == point.step:
                    self._rung_points.pop()  # of the points that replace the first, only the last matters
                self._rung_points.append(point)
        del self._points[:excess]


def _one_reply(points: list[Point]) -> list[Point]:
    values = 0
    for count, point in enumerate(points, 1):
        values += len(point.metrics)
        if count == POINTS_PER_REPLY or values >= VALUES_PER_REPLY:
            return points[:count]
    return points
