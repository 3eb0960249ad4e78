"""What a study and a built-in trainer tell each other.

    survey(orders) -> Facts             once, before any trial: reads and splits the data, into `orders.folder`
    guide(task, facts, means) -> Guidance     in the operator: what to search, given those facts
    attempt(orders, trial) -> None      one setting: reports `loss`, and saves what it trained in `trial.directory`
    finish(orders) -> Facts             once, after the last trial: saves the model as `orders.output`

What `survey` and `finish` print is shown to the user.
"""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from halvard_trial.protocol import Value

Facts = dict[str, float]  # at most 64
Params = dict[str, Value]


class TaskError(ValueError):
    """The data or the task is at fault, and the message says how to mend it."""


@dataclass(frozen=True)
class Means:
    """What the study may spend, and what its model may."""

    seconds: float | None  # in all, for the survey and the finish too
    trials: int | None
    parallelism: int
    limits: dict[str, float]  # the most of each constrained metric


@dataclass(frozen=True)
class Guidance:
    first: list[Params]  # tried in this order, and in full, before the sampler chooses any
    only: dict[str, list[Value]] = field(default_factory=dict)  # the values that are left to a categorical parameter
    least_step: int | None = None  # in place of the fidelity's `min`
    reserve: float = 0  # seconds that `finish` needs


@dataclass(frozen=True)
class Orders:
    task: dict[str, Any]  # as the manifest has it under the task's name, with its defaults
    means: Means
    seed: int
    folder: Path  # for what the survey leaves to all later runs, on whichever machine
    output: Path
    deadline: float  # by time.monotonic(), or infinity. A trial that is still running then is killed and lost.
    trials: dict[int, Path]  # for `finish`: the directory of each trial that has succeeded

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()
