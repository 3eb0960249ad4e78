"""The one argument of a trial's function."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from halvard_trial.function.channel import REPORTS_AHEAD, Channel
from halvard_trial.function.checkpoints import Checkpoints
from halvard_trial.protocol import Assignment


class TrialStopped(BaseException):
    """Unwinds a function that is pruned or paused. `except Exception` lets it pass."""


class Trial:
    """One run of one setting: train from step `start`, with the checkpoint `restored` if any, up to `resource`."""

    def __init__(self, assignment: Assignment, channel: Channel) -> None:
        self._checkpoints = Checkpoints(assignment)
        self._checkpoints.discard_drafts()
        saved = self._checkpoints.latest()
        self.params: dict[str, Any] = assignment.params
        self.number: int = assignment.number
        self.start: int = saved.step if saved else 0
        self.resource: Any = assignment.resource  # an int, a float for a fraction, or None with no fidelity
        self.directory: Path = Path(assignment.directory)
        self.restored: Path | None = saved.folder if saved else None
        self.task = assignment.task  # only the built-in trainers have one
        self.findings = ""  # and only they answer with these

        self._assignment = assignment
        self._channel = channel
        self._process = os.getpid()
        self._lock = threading.Lock()
        self._over = self._stopped = False
        self._reports = 0
        self._saved_step = self.start
        self._step: int | float = self.start
        self._names_in_step: set[str] = set()
        self._rungs_ahead = assignment.rungs

    def __repr__(self) -> str:
        return f"Trial(number={self.number}, params={self.params}, start={self.start}, resource={self.resource})"

    @contextmanager
    def checkpoint(self, step: int) -> Iterator[Path]:
        """An empty folder for the state after `step` steps. It replaces the last checkpoint if the block completes."""
        number = as_number(step)
        if not isinstance(number, int) or number < 0:
            raise ValueError(f"a checkpoint's step must be a whole number from 0, not {step!r}")
        with self._checkpoints.write(number) as folder:
            yield folder
        self._saved_step = number

    def report(
        self, metrics_dict: Mapping[str, object] | None = None, /, *, step: object = None, **metrics: object
    ) -> None:
        """Record metrics. Raises when the trial is to stop or pause; let that exception pass."""
        if os.getpid() != self._process:
            raise RuntimeError("report() works only in the process that was given the trial, not in a forked one")
        if not isinstance(metrics_dict, Mapping | None):
            raise TypeError(f"report() takes named metrics, as in report(loss=0.3), not {metrics_dict!r:.80}")
        values = _checked_metrics({**(metrics_dict or {}), **metrics})
        checked_step = None if step is None else _checked_step(step)
        with self._lock:
            # Only a stop arrives unasked.
            self._stopped = self._stopped or bool(self._channel.arrived())
            self._over = self._over or self._stopped or not self._send(checked_step, values)
            if self._over:
                raise TrialStopped

    def _close(self, ended_well: bool) -> None:
        """A thread that outlives the function must not report into the next trial."""
        with self._lock:
            self._over = True
        if ended_well and not self._stopped:
            self._checkpoints.tidy()

    def _send(self, step: int | float | None, metrics: dict[str, float]) -> bool:
        """Whether to go on."""
        has_objective = self._assignment.objectives[0] in metrics
        if step is None and has_objective and self._assignment.count_reports:
            step = self._step + 1
        pauses = waits = False
        if step is not None:
            if step != self._step:
                self._step, self._names_in_step = step, set()
            self._names_in_step.update(metrics)
            pauses = self._pauses_at(step)
            if has_objective and not pauses and any(rung <= step for rung in self._rungs_ahead):
                self._rungs_ahead = [rung for rung in self._rungs_ahead if rung > step]
                waits = True
        self._reports += 1
        waits = waits or (not pauses and self._reports % REPORTS_AHEAD == 0)
        self._channel.send("report", step=step, metrics=metrics, waits=waits)
        return self._channel.receive()["kind"] == "go" if waits else not pauses

    def _pauses_at(self, step: float) -> bool:
        resource = self._assignment.resource
        if not (self._assignment.pauses and isinstance(resource, int)):
            return False
        is_complete = self._saved_step == step and self._names_in_step.issuperset(self._assignment.objectives)
        return step > resource or (step == resource and is_complete)


def as_number(value: Any) -> int | float | None:
    """A Python number from a Python, NumPy or PyTorch scalar; None from anything else."""
    try:
        if hasattr(value, "item"):
            value = value.item()
        if isinstance(value, bool) or not hasattr(value, "__float__"):
            return None
        return value if isinstance(value, int) else float(value)
    except (TypeError, ValueError, RuntimeError):  # an array of several values
        return None


def _checked_metrics(metrics: Mapping[str, object]) -> dict[str, float]:
    if not metrics:
        raise TypeError("report() needs at least one metric, as in report(loss=0.3)")
    values = {}
    for name, value in metrics.items():
        if not isinstance(name, str):
            raise TypeError(f"a metric's name must be a string, not {name!r:.80}")
        if (number := as_number(value)) is None:
            raise TypeError(f"the metric {name!r} must be a single number, not {value!r:.80}")
        values[name] = float(number)
    return values


def _checked_step(step: object) -> int | float:
    number = as_number(step)
    if number is None or not 0 <= number < math.inf:
        raise ValueError(f"step must be a finite number from 0, not {step!r:.80}")
    return number
