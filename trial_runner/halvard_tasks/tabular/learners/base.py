"""What every kind of model is given, and the two ways in which it keeps to its time."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from halvard_tasks.tabular.scores import Array

Settings = dict[str, Any]


class Learner(Protocol):
    def predict(self, x: Array) -> Array:
        """A number for each row, or a probability for each row and class."""


@dataclass(frozen=True)
class Lesson:
    x: Array  # in random order
    y: Array  # class numbers, or a standardised target
    valid_x: Array  # only to know when to stop
    valid_y: Array
    classes: int
    categories: dict[int, int]
    seed: int

    def head(self, rows: int) -> Lesson:
        return replace(self, x=self.x[:rows], y=self.y[:rows])


def threads() -> int:
    return max(1, int(os.environ.get("OMP_NUM_THREADS", "1").partition(",")[0] or 1))


@dataclass
class Pace:
    """Carries from fold to fold what one trial has learned about how long to train."""

    deadline: float = math.inf
    _curves: list[list[float]] = field(default_factory=list)
    _timing: tuple[int, float] | None = None  # the last fit's rows and seconds

    def stopper(self, patience: int) -> Stopper:
        self._curves.append([])
        return Stopper(self._curves, patience, self.deadline)

    def afford(self, fit: Callable[[Lesson], Learner], lesson: Lesson, safe: int, power: float) -> Learner:
        """For a fit that cannot be stopped: on all rows if smaller fits show that there is time, or else on fewer.

        `safe` rows take next to no time, and the time grows as the rows to this `power`.
        """
        learner, done, rows = None, 0, len(lesson.y)
        while True:
            size = rows if rows < 2 * safe or self.deadline == math.inf else safe
            if self._timing and size < rows:
                timed, seconds = self._timing
                growth = (max(0, self.deadline - time.monotonic()) / seconds) ** (1 / power)
                size = min(rows, max(safe, int(timed * min(growth, 20))))
            if learner and size < 1.3 * done:
                return learner
            began = time.monotonic()
            learner, done = fit(lesson.head(size)), size
            self._timing = size, time.monotonic() - began + 1e-6


class Stopper:
    """Early stopping on the sum of the folds' curves so far. One fold's own lowest point is partly its luck."""

    def __init__(self, curves: list[list[float]], patience: int, deadline: float) -> None:
        *self._earlier, self._own = curves
        self._patience, self._deadline = patience, deadline
        self._lowest, self.best = math.inf, 0

    def improves(self, loss: float) -> bool:
        self._own.append(loss)
        step = len(self._own)
        total = loss + sum(curve[min(step, len(curve)) - 1] for curve in self._earlier)
        if total < self._lowest - 1e-5 or not self.best:
            self._lowest, self.best = total, step
        return self.best == step

    @property
    def done(self) -> bool:
        stale = len(self._own) - self.best > self._patience + self.best / 8
        return bool(self._own) and (stale or time.monotonic() > self._deadline)


class Fitted:
    """A scikit-learn estimator, which may not have met every class. `doubt` is the share left to all classes alike."""

    def __init__(self, estimator: Any, classes: int, doubt: float = 1e-5) -> None:
        self.estimator, self._classes, self._doubt = estimator, classes, doubt

    def predict(self, x: Array) -> Array:
        if not self._classes:
            return np.asarray(self.estimator.predict(x))
        guess = np.full((len(x), self._classes), self._doubt / self._classes)
        guess[:, self.estimator.classes_] += (1 - self._doubt) * self.estimator.predict_proba(x)
        return guess
