"""Turns values that are looked at again and again into reports, one for each change of the objective."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

from halvard_trial.output.notes import note
from halvard_trial.output.records import record
from halvard_trial.protocol import Assignment


class Gauges:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._objective = assignment.objectives[0]
        self._values: dict[str, float] = {}
        self._unset: dict[str, float] = {}  # a gauge shows 0, or NaN, until it is first set
        self._step: float | None = None
        self._is_owed = False  # the step has moved on, and the objective has stayed as it was

    def update(self, values: Mapping[str, float]) -> Iterator[str]:
        values = dict(values)
        step = values.pop(self._assignment.fidelity or "", self._step)
        for name in self._assignment.objectives:
            if name in values and name not in self._values and self._looks_unset(name, values[name]):
                self._unset[name] = values.pop(name)
        before = self._values.get(self._objective)
        if step != self._step:
            if self._is_owed:
                yield self._report()
            self._step, self._is_owed = step, before is not None
        self._values.update(values)
        if str(self._values.get(self._objective)) != str(before):  # as text, NaN equals itself
            yield self._report()

    def finish(self, is_final: bool) -> Iterator[str]:
        """`is_final` if the values were seen after the program's end."""
        for name, value in self._unset.items():
            if name in self._values:
                continue
            if value == 0 and not is_final and name == self._objective:
                remedy = "start it at NaN if 0 can be a result, and keep the program up until its last value is read"
                yield note("warning", f"{name} was never other than 0, as a gauge is before it is set; {remedy}")
            else:
                self._values[name] = value
                self._is_owed |= name == self._objective
        if self._is_owed:
            yield self._report()
        others = {name: value for name, value in self._values.items() if name != self._objective}
        yield record(self._assignment, None, others)

    def _looks_unset(self, name: str, value: float) -> bool:
        return math.isnan(value) or (value == 0 and not math.isnan(self._unset.get(name, 0)))

    def _report(self) -> str:
        self._is_owed = False
        return record(self._assignment, whole(self._step), self._values)


def whole(step: float | None) -> float | None:
    """A reader lets a whole number count from 0, but not a fraction such as 1.0."""
    return int(step) if step is not None and step.is_integer() else step
