"""What a study and a built-in trainer tell each other.

    survey(orders) -> Facts | Survey    once, before any trial: reads and splits the data, into `orders.folder`
    measure(orders) -> Facts            for a network, once, on the hardware that will serve it: into `orders.folder`
    guide(task, facts, means) -> Guidance     in the operator: what to search, given those facts
    attempt(orders, trial) -> None      one setting: reports its metrics, and saves what it trained in `trial.directory`
    finish(orders) -> Facts             once, after the last trial: saves the model as `orders.output`

What `survey`, `measure` and `finish` print is shown to the user.
"""

from __future__ import annotations

import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from halvard_trial.protocol import Value

Facts = dict[str, float]  # at most 64
Params = dict[str, Value]

# These keep a Survey small enough for the Study's status.
MOST_CHOICES, MOST_OPTIONS, MOST_FIRST, LONGEST_NAME = 128, 32, 64, 64


class TaskError(ValueError):
    """The data or the task is at fault, and the message says how to mend it."""


@dataclass(frozen=True)
class Means:
    """What the study may spend, and what its model may."""

    seconds: float | None  # in all, for the survey and the finish too
    trials: int | None
    parallelism: int
    limits: dict[str, float]  # the most of each constrained metric
    metrics: list[str] = field(default_factory=list)  # of the objectives, in their order, and then of the constraints


@dataclass(frozen=True)
class Survey:
    """From a task whose parameters only its survey can find. A choice with one option is not among a trial's."""

    facts: Facts
    choices: dict[str, list[str]] = field(default_factory=dict)  # the options of each, in the network's order
    first: list[Params] = field(default_factory=list)  # proposed in this order before any other, but may be cut short

    def __post_init__(self) -> None:
        if len(self.choices) > MOST_CHOICES:
            remedy = "give the same name to those that can be made together"
            raise TaskError(f"The space has {len(self.choices)} choices, and {MOST_CHOICES} is the most; {remedy}.")
        for name, options in self.choices.items():
            if not re.fullmatch(rf"(?!trial\.|epoch$)\w[\w.-]{{0,{LONGEST_NAME - 1}}}", name, re.ASCII):
                remedy = f"use up to {LONGEST_NAME} letters, digits, _, . and -, other than epoch and trial.*"
                raise TaskError(f"A choice cannot be named {name!r:.80}; {remedy}.")
            if not 0 < len(set(options)) == len(options) <= MOST_OPTIONS or max(map(len, options)) > LONGEST_NAME:
                remedy = f"give it 1 to {MOST_OPTIONS}, with different names of up to {LONGEST_NAME} characters"
                raise TaskError(f"The {len(options)} options of the choice {name} will not do; {remedy}.")
        whole = (first.get(name) in options for first in self.first for name, options in self.open_choices.items())
        if len(self.first) > MOST_FIRST or not all(whole):
            raise TaskError(f"At most {MOST_FIRST} designs can be tried first, each with an option at every choice.")

    @property
    def open_choices(self) -> dict[str, list[str]]:
        return {name: options for name, options in self.choices.items() if len(options) > 1}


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
    best: int | None = None  # for `finish`: the study's best trial
    front: list[int] = field(default_factory=list)  # for `finish`: the trials that no other beats on every objective

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()
