"""Gives TensorBoard's scalars their steps.

Each tag counts in a unit of its own, such as batches or epochs. So only the objective marks a step, and the other
scalars go with it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from halvard_trial.output.counter import singular
from halvard_trial.output.notes import note
from halvard_trial.output.records import record
from halvard_trial.protocol import Assignment
from halvard_trial.sources.events import Scalar
from halvard_trial.sources.gauges import whole


class Timeline:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._objective = assignment.objectives[0]
        self._has_steps = isinstance(assignment.resource, int)
        fidelity = (assignment.fidelity or "").lower()
        self._counters = {prefix + name for prefix in ("", "train/") for name in (fidelity, singular(fidelity))}
        self._count: Scalar | None = None  # the latest of the fidelity's own tag
        self._uses_event_steps = self._has_steps and not assignment.count_reports
        self._held: Scalar | None = None  # Lightning and Hugging Face log the epoch after the metrics that it is for
        self._sent: Scalar | None = None
        self._values: dict[str, float] = {}

    def add(self, name: str, scalar: Scalar) -> Iterator[str]:
        held = self._held
        if held and (name == self._objective or (scalar.folder == held.folder and scalar.step != held.step)):
            yield from self._release()
        if self._has_steps and name != self._objective and scalar.tag.lower() in self._counters:
            self._count = scalar
            yield from self._release()
        elif name == self._objective:
            self._held, self._values[name] = scalar, scalar.value
            if not self._has_steps or (self._sent and not self._count):
                yield from self._release()
        elif self._sent and not self._held and scalar.step == self._sent.step:
            yield record(self._assignment, None, {name: scalar.value})
        else:
            self._values[name] = scalar.value

    def finish(self) -> Iterator[str]:
        yield from self._release()
        yield record(self._assignment, None, self._values)

    def _release(self) -> Iterator[str]:
        if not (scalar := self._held):
            return
        is_far = scalar.step > (self._assignment.resource or math.inf)
        if is_far and self._uses_event_steps and not (self._sent or self._count):
            self._uses_event_steps = False
            fidelity = self._assignment.fidelity
            remedy = f"log a scalar named {fidelity} with it, or set fidelity.countReports"
            yield note(
                "warning", f"{self._objective} begins at step {scalar.step}, beyond the last {fidelity}; {remedy}"
            )
        yield record(self._assignment, self._step(scalar), self._values)
        self._held, self._sent, self._values = None, scalar, {}

    def _step(self, scalar: Scalar) -> float | None:
        if not (count := self._count):
            return scalar.step if self._uses_event_steps else None
        return count.value if "/" in count.tag else whole(count.value)  # Hugging Face's train/epoch is a fraction
