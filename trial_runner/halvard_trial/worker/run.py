"""One run's points and result: written by the main thread, read by the HTTP threads."""

from __future__ import annotations

import threading
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter

from halvard_trial.protocol import TRAINING_JOULES, Assignment, Point, Result, Update
from halvard_trial.worker.landmarks import Landmarks, has_room

POINTS_PER_REPLY = 2_000
VALUES_PER_REPLY = 20_000
DELIVERED_POINTS_KEPT = 10_000  # a restarted operator polls from 0 again
POINTS_KEPT = 20_000  # when the operator is away, or slower than the trial

_sequence = attrgetter("sequence")


class Run:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.result: Result | None = None
        self.joules: Callable[[], float] | None = None  # so far, if its points are to say that
        self.is_stop_asked = False
        self.judged = 0  # the operator has seen the points up to this one
        self.collected = threading.Event()  # the result has been sent
        self._changed = threading.Condition()
        self._last_sequence = 0
        self._points: list[Point] = []
        self._landmarks = Landmarks(assignment)
        self._latest_step: int | float | None = None
        self._latest: dict[str, float] = {}

    def add(self, points: Sequence[Point], result: Result | None = None) -> None:
        if not points and result is None:
            return
        points = self._with_energy(points)
        with self._changed:
            for point in points:
                self._points.append(point)
                self._last_sequence = point.sequence
                self._note_latest(point)
                self._landmarks.note(point)
            if len(self._points) > POINTS_KEPT + POINTS_PER_REPLY:
                self._landmarks.sample(self._points[:-POINTS_KEPT])
                del self._points[:-POINTS_KEPT]
            self.result = result
            self._changed.notify_all()

    def acknowledge(self, sequence: int) -> None:
        with self._changed:
            if self.judged < sequence <= self._last_sequence:  # a higher number is from a poll for an earlier run
                self.judged = sequence
                delivered = bisect_right(self._points, sequence, key=_sequence)
                del self._points[: max(0, delivered - DELIVERED_POINTS_KEPT)]

    def update(self, after: int, wait: float) -> Update:
        with self._changed:
            self._changed.wait_for(lambda: self._last_sequence > after or self.result is not None, wait)
            first = bisect_right(self._points, after, key=_sequence)
            points = self._landmarks.between(after, self._points[0].sequence) if self._points and not first else []
            points = _one_reply(points + self._points[first : first + POINTS_PER_REPLY])
            is_all = not points or points[-1].sequence == self._last_sequence
            return Update(self.assignment.run, points, self.result if is_all else None)

    def latest(self) -> tuple[int | float | None, dict[str, float]]:
        with self._changed:
            return self._latest_step, dict(self._latest)

    def _with_energy(self, points: Sequence[Point]) -> Sequence[Point]:
        objective = self.assignment.objectives[0]
        if not (self.joules and any(objective in point.metrics for point in points)):
            return points
        used = {TRAINING_JOULES: self.joules()}
        return [replace(p, metrics=p.metrics | used) if objective in p.metrics else p for p in points]

    def _note_latest(self, point: Point) -> None:
        if point.step is not None:
            self._latest_step = point.step
        for name, value in point.metrics.items():
            if has_room(self._latest, name, self.assignment.objectives):
                self._latest[name] = value


def _one_reply(points: list[Point]) -> list[Point]:
    values = 0
    for count, point in enumerate(points, 1):
        values += len(point.metrics)
        if count == POINTS_PER_REPLY or values >= VALUES_PER_REPLY:
            return points[:count]
    return points
