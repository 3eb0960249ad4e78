"""Decides which step each printed value belongs to, and when that step is over."""

from __future__ import annotations

import math
from collections import defaultdict

from halvard_trial.output.counter import StepCounter
from halvard_trial.output.lines import Line, LineSplitter
from halvard_trial.output.step import Step
from halvard_trial.output.values import ValueFinder
from halvard_trial.protocol import Assignment, Point

GLIMPSE_SECONDS = 1.0
MAX_NAMES = 256
MAX_REMEMBERED_LINES = 100_000


class OutputReader:
    """Reads one run's output. Call `finish` only if the program ended well: it settles the step under way."""

    def __init__(self, assignment: Assignment) -> None:
        fidelity, resource = assignment.fidelity, assignment.resource
        has_steps = not isinstance(resource, float)
        limit = resource if isinstance(resource, int) else None
        self._objectives = assignment.objectives
        self._limit = limit or math.inf
        self._pauses = assignment.pauses
        self._splitters: defaultdict[str, LineSplitter] = defaultdict(LineSplitter)
        self._finder = ValueFinder(assignment.objectives)
        self._counter = StepCounter(fidelity, assignment.start, limit) if fidelity and has_steps else None
        self._reports = assignment.start if assignment.count_reports and has_steps else None
        self._names = set(assignment.objectives)
        self._step = Step()
        self._has_closed_a_step = False
        self._seen: set[int] = set()
        self._is_replay = False
        self._next_glimpse = -math.inf
        self._sequence = 0
        self._points: list[Point] = []
        self.prints_per_step = assignment.prints_per_step  # None once it cannot be trusted
        self.has_overrun = False  # the program went on past a resource that it should pause at

    def feed(self, data: bytes, stream: str = "stdout", now: float = 0.0) -> list[Point]:
        """`now` is in seconds, and only spaces out the glimpses."""
        for line in self._splitters[stream].feed(data):
            self._read(line, now)
        return self._take_points()

    def finish(self) -> list[Point]:
        for splitter in self._splitters.values():
            for line in splitter.unfinished():
                self._read(line, now=None)
        if self._step.count is None:
            self._settle_report()
        elif not self.has_overrun:
            self._close_step()
        return self._take_points()

    def take_warnings(self) -> list[str]:
        warnings, self._finder.warnings = self._finder.warnings, []
        return warnings

    def _read(self, line: Line, now: float | None) -> None:
        if self.has_overrun or "Namespace(" in line.text:
            return
        values = self._admit(self._finder.find(line.text))
        has_objective = self._objectives[0] in values
        count = self._counter.read(line.text, has_objective) if self._counter else None
        if (count is None and not values) or self._is_old(line, count):
            return
        if count is not None and count != self._step.count:
            self._move_to(count)
            if self.has_overrun:
                return
        step = self._step
        if line.is_bar:
            is_news = self._objectives[0] in step.add_drawn(values)
        else:
            step.add_printed(values, names_step=count is not None)
            is_news = has_objective

        if step.count is None:
            if line.is_complete and any(name in values for name in self._objectives):
                return self._settle_report()
        elif has_objective and self._counter:
            self._counter.is_certain = True
            if not line.is_bar:
                self._count_print()
        if is_news and not step.sent and now is not None:
            self._glimpse(now)
        return None

    def _admit(self, values: dict[str, float]) -> dict[str, float]:
        for name in values:
            is_new = name not in self._names and len(self._names) < MAX_NAMES
            if is_new and not (self._counter and self._counter.is_named(name)):
                self._names.add(name)
        return {name: value for name, value in values.items() if name in self._names}

    def _is_old(self, line: Line, count: int | None) -> bool:
        """An earlier step's line is old, and so is every line after it that has been seen before."""
        goes_back = count is not None and count < (self._step.count or 0) and self._is_counting()
        if line.is_bar and not line.is_complete:
            return goes_back or (self._is_replay and count is None)
        fingerprint = hash(line.text)
        self._is_replay = (self._is_replay or goes_back) and fingerprint in self._seen
        if len(self._seen) < MAX_REMEMBERED_LINES:
            self._seen.add(fingerprint)
        return goes_back or self._is_replay

    def _is_counting(self) -> bool:
        return self._has_closed_a_step or self._objectives[0] in self._step.metrics

    def _move_to(self, count: int) -> None:
        step = self._step
        has_objective = self._objectives[0] in step.metrics
        if step.count is None or not (self._is_counting() or (self._counter and self._counter.has_risen)):
            step.count = count  # what came before was no step, such as an echo of the settings
        elif step.count < self._limit:
            self._close_step()
            self._step = step.following(count)
        elif self._pauses and has_objective:
            self._close_step()
            self.has_overrun = True
        else:
            step.count = count

    def _count_print(self) -> None:
        step = self._step
        step.prints += 1
        if step.sent:
            self._has_closed_a_step, self.prints_per_step = True, None
        if step.sent or step.prints == self.prints_per_step:
            self._settle()

    def _close_step(self) -> None:
        if not self._has_closed_a_step:
            self.prints_per_step = self._step.prints or None
        elif self._step.prints != self.prints_per_step:
            self.prints_per_step = None
        self._has_closed_a_step = True
        self._settle()

    def _settle(self) -> None:
        if self._step.has_news:
            self._step.sent = dict(self._step.metrics)
            self._send(self._step.count, dict(self._step.metrics), settled=True)

    def _settle_report(self) -> None:
        """Without steps, each report stands alone."""
        metrics, self._step = self._step.metrics, Step()
        if self._reports is not None and self._objectives[0] in metrics:
            self._reports += 1
            self.has_overrun = self._pauses and self._reports > self._limit
        if metrics and not self.has_overrun:
            self._send(self._reports or None, metrics, settled=True)

    def _glimpse(self, now: float) -> None:
        if now >= self._next_glimpse and math.isfinite(self._step.metrics[self._objectives[0]]):
            self._next_glimpse = now + GLIMPSE_SECONDS
            finite = {name: value for name, value in self._step.metrics.items() if math.isfinite(value)}
            self._send(self._step.count, finite, settled=False)

    def _send(self, count: int | None, metrics: dict[str, float], settled: bool) -> None:
        self._sequence += 1
        self._points.append(Point(self._sequence, count and min(count, self._limit), metrics, settled))

    def _take_points(self) -> list[Point]:
        points, self._points = self._points, []
        return points
