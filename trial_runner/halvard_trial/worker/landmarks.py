"""The few points of a run that decide its fate, which are kept however many others are forgotten."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Collection, Iterable

from halvard_trial.protocol import Assignment, Point

MAX_METRICS = 256
MAX_SAMPLES = 400


def has_room(kept: Collection[str], name: str, objectives: Collection[str]) -> bool:
    return name in kept or len(kept) < MAX_METRICS or name in objectives


class Landmarks:
    """Hearing only these gives the same last, best and rung values, and the same divergence, as hearing every point."""

    def __init__(self, assignment: Assignment) -> None:
        self._objectives, self._objective = assignment.objectives, assignment.objectives[0]
        self._rungs = sorted(assignment.rungs)
        self._rungs_passed = 0
        self._rung_step: float | None = None  # the step that passed the latest rung
        self._last: dict[str, Point] = {}
        self._diverged: dict[str, Point] = {}
        self._extremes: dict[int, Point] = {}  # by sign, as only the operator knows which way is better
        self._at_rungs: dict[tuple[float, str], list[Point]] = {}
        self._samples: list[Point] = []
        self._stride = 1

    def note(self, point: Point) -> None:
        if not point.settled:
            return
        for name, value in point.metrics.items():
            if has_room(self._last, name, self._objectives):
                self._last[name] = point
                if not math.isfinite(value):
                    self._diverged.setdefault(name, point)
        if self._objective in point.metrics:
            self._note_score(point)
        if point.step is not None and point.step == self._rung_step:
            # A rung is judged on its step's first value, and keeps the last.
            self._at_rungs[point.step, "last"] = self._so_far()
            self._at_rungs.setdefault((point.step, "first"), self._so_far())

    def sample(self, points: Iterable[Point]) -> None:
        """Keeps enough of these, evenly spaced, to draw a curve."""
        self._samples += (point for point in points if point.sequence % self._stride == 0)
        while len(self._samples) > MAX_SAMPLES:
            self._stride *= 2
            self._samples = [point for point in self._samples if point.sequence % self._stride == 0]

    def between(self, after: int, before: int) -> list[Point]:
        groups = (self._so_far(), self._diverged.values(), self._samples, *self._at_rungs.values())
        found = {point.sequence: point for group in groups for point in group if after < point.sequence < before}
        return [found[sequence] for sequence in sorted(found)]

    def _note_score(self, point: Point) -> None:
        score = point.metrics[self._objective]
        for sign in (-1, 1):
            if sign * score >= sign * self._extremes.setdefault(sign, point).metrics[self._objective]:
                self._extremes[sign] = point
        if point.step is not None and (passed := bisect_right(self._rungs, point.step)) > self._rungs_passed:
            self._rungs_passed, self._rung_step = passed, point.step

    def _so_far(self) -> list[Point]:
        return [*self._last.values(), *self._extremes.values()]
