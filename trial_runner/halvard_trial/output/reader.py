"""Decides which step each printed value belongs to, and when that step is over."""

from __future__ import annotations

import math
import re
from collections import defaultdict

from halvard_trial.output import records
from halvard_trial.output.counter import StepCounter
from halvard_trial.output.habit import Habit
from halvard_trial.output.lines import Line, LineSplitter
from halvard_trial.output.notes import NOTE
from halvard_trial.output.nulls import Nulls
from halvard_trial.output.patterns import Compile, PatternFinder
from halvard_trial.output.replays import Replays
from halvard_trial.output.step import Step
from halvard_trial.output.values import MAX_NAMES, ValueFinder
from halvard_trial.protocol import Assignment, Point

GLIMPSE_SECONDS = 1.0


class OutputReader:
    """Reads one run's output. Call `finish` only if the program ended well: it settles the step under way."""

    def __init__(self, assignment: Assignment, compile: Compile = re.compile) -> None:
        """`compile` is for the user's patterns only."""
        fidelity, resource = assignment.fidelity, assignment.resource
        has_steps = not isinstance(resource, float)
        limit = resource if isinstance(resource, int) else None
        self._warnings: list[str] = []
        warn = self._warnings.append
        self._objectives = assignment.objectives
        self._objective = assignment.objectives[0]
        self._limit = limit or math.inf
        self._pauses = assignment.pauses
        self._splitters: defaultdict[str, LineSplitter] = defaultdict(LineSplitter)
        self._finder: PatternFinder | records.RecordFinder | ValueFinder
        if "patterns" in assignment.source:
            self._finder = PatternFinder(assignment, compile, warn)
        elif assignment.source.keys() & records.SOURCES:
            self._finder = records.RecordFinder(fidelity)
        else:
            self._finder = ValueFinder(assignment.objectives, warn, self._fail)
        self._is_relayed = bool(assignment.source.keys() - {"patterns"})
        self._source = "the output, with trial.metrics.patterns" if "patterns" in assignment.source else None
        self._unseen = set(assignment.objectives)
        self._counter = StepCounter(fidelity, assignment.start, limit, warn) if fidelity and has_steps else None
        self._habit = Habit(assignment.prints_per_step)
        self._replays = Replays()
        self._nulls = Nulls(assignment.objectives, is_resumed=bool(assignment.start))
        self._reports = assignment.start if assignment.count_reports and has_steps else None
        self._names = set(assignment.objectives)
        self._step = Step()
        self._next_glimpse = -math.inf
        self._sequence = 0
        self._points: list[Point] = []
        self.has_overrun = False  # the program went on past a resource that it should pause at
        self.failure: str | None = None  # why the source cannot be trusted, which fails the trial

    @property
    def prints_per_step(self) -> int | None:
        return self._habit.prints

    def feed(self, data: bytes, stream: str = "stdout", now: float = 0.0) -> list[Point]:
        """`now` is in seconds, and only spaces out the glimpses."""
        for line in self._splitters[stream].feed(data):
            self._read(line)
        if now >= self._next_glimpse and self._glimpse():
            self._next_glimpse = now + GLIMPSE_SECONDS
        return self._take_points()

    def finish(self) -> list[Point]:
        for splitter in self._splitters.values():
            for line in splitter.unfinished():
                self._read(line)
        for name in [] if self._pauses else self._nulls.diverged():  # after a pause, a value may yet come
            self._warnings.append(f"{name} was null from its last value to the end, which is read as NaN")
            self._step.add_printed({name: math.nan}, names_step=False)
        if self._step.count is None:
            self._settle_report()
        elif not self.has_overrun:
            self._close_step()
        if self._unseen and self._source:
            self._warnings.append(f"found no {' or '.join(sorted(self._unseen))} in {self._source}")
        return self._take_points()

    def take_warnings(self) -> list[str]:
        warnings = self._warnings.copy()
        self._warnings.clear()
        return warnings

    def _read(self, line: Line) -> None:
        if note := NOTE.match(line.text):
            self._heed(note[1], note[2])
        if note or self.has_overrun or "Namespace(" in line.text:
            return
        values, mention, nulls = self._finder.read(line.text)
        if self.failure:
            return
        values = self._admit(values)
        self._unseen.difference_update(values)
        has_objective = self._objective in values
        count = self._counter.read(mention, has_objective) if self._counter else None
        if count is None and not values and not nulls:
            return
        goes_back = count is not None and self._step.is_real and count < (self._step.count or 0)
        if self._replays.is_old(line.text, goes_back):
            return
        if goes_back:  # a summary, such as "restored epoch 4, loss=0.1"
            count, nulls = None, ()
        if count is not None and count != self._step.count:
            self._move_to(count)
        if not self.has_overrun:
            self._nulls.note(self._step.count, values, nulls)
            self._record(line, values, names_step=count is not None)

    def _fail(self, message: str) -> None:
        self.failure = message

    def _heed(self, kind: str, message: str) -> None:
        if not self._is_relayed:
            return
        if kind == "error":
            self._fail(message)
        elif kind == "source":
            self._source = message
        else:
            self._warnings.append(message)

    def _admit(self, values: dict[str, float]) -> dict[str, float]:
        for name in values:
            is_new = name not in self._names and len(self._names) < MAX_NAMES
            if is_new and not (self._counter and self._counter.is_named(name)):
                self._names.add(name)
        return {name: value for name, value in values.items() if name in self._names}

    def _move_to(self, count: int) -> None:
        step = self._step
        if step.count is None or not (step.is_real or (self._counter and self._counter.has_risen)):
            step.count = count
        elif step.count < self._limit:
            self._close_step()
            self._step = step.following(count)
        elif self._pauses and self._objective in step.metrics:
            self._close_step()
            self.has_overrun = True
        else:
            step.count = count  # later steps fold into the last

    def _record(self, line: Line, values: dict[str, float], names_step: bool) -> None:
        step = self._step
        if line.is_bar:
            step.add_drawn(values)
        else:
            step.add_printed(values, names_step)
        if step.count is None:
            if line.is_complete and any(name in values for name in self._objectives):
                self._settle_report()
        elif self._objective in values and self._counter:
            step.is_real = self._counter.is_certain = True
            if not line.is_bar:
                self._count_print()

    def _count_print(self) -> None:
        self._step.prints += 1
        if self._step.sent:
            self._habit.distrust()
        if self._step.sent or self._step.prints == self._habit.prints:
            self._settle()

    def _close_step(self) -> None:
        self._habit.note_step(self._step.prints)
        self._settle()

    def _settle(self) -> None:
        if self._step.has_news:
            self._step.sent = dict(self._step.metrics)
            self._send(self._step.count, dict(self._step.metrics), settled=True)

    def _settle_report(self) -> None:
        """Without steps, each report stands alone."""
        metrics, self._step = self._step.metrics, Step()
        if self._reports is not None and self._objective in metrics:
            self._reports += 1
            self.has_overrun = self._pauses and self._reports > self._limit
        if metrics and not self.has_overrun:
            self._send(self._reports or None, metrics, settled=True)

    def _glimpse(self) -> bool:
        step = self._step
        if step.sent or self._objective not in step.fresh or not math.isfinite(step.metrics[self._objective]):
            return False
        step.fresh.clear()
        finite = {name: value for name, value in step.metrics.items() if math.isfinite(value)}
        self._send(step.count, finite, settled=False)
        return True

    def _send(self, count: int | None, metrics: dict[str, float], settled: bool) -> None:
        self._sequence += 1
        self._points.append(Point(self._sequence, count and min(count, self._limit), metrics, settled))

    def _take_points(self) -> list[Point]:
        points, self._points = self._points, []
        return points
