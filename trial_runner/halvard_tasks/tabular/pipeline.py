"""One setting, fitted on one fold: from typed columns to predictions."""

from __future__ import annotations

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from halvard_tasks.tabular import learners
from halvard_tasks.tabular.learners.base import Learner, Lesson, Pace, Settings
from halvard_tasks.tabular.scores import Array
from halvard_tasks.tabular.survey import Table
from halvard_tasks.tabular.views import Recipe, view


class Pipeline:
    def fit(self, table: Table, fold: int, params: Settings, pace: Pace, rows: int) -> Array:
        """Learns from that many of the fold's training rows, and returns its predictions for the others."""
        self.recipe = Recipe.of(fold, params)
        with warnings.catch_warnings(action="ignore"):  # of convergence and the like, which the loss will show
            seen, truth = view(table, self.recipe), table.y[table.folds[fold].valid]
            self._encoder, self._steps = seen.encoder, seen.steps
            self._weights = seen.relevance ** (params["focus"] / 2) if params.get("focus") else None
            self._target = None if table.classes else Target(seen.y, params.get("target") == "log")
            x, valid_x = self._focused(seen.x[:rows]), self._focused(seen.valid_x)
            lesson = Lesson(x, seen.y[:rows], valid_x, truth, table.classes, seen.categories, table.seed % 2**30 + fold)
            if self._target:
                lesson = replace(lesson, y=self._target.scaled(lesson.y), valid_y=self._target.scaled(truth))
            self._learner = learners.fit(lesson, params, pace) if np.ptp(lesson.y) and x.size else Constant(lesson)
            guess = self._learner.predict(valid_x)
        return self._target.unbiased(guess, truth) if self._target else guess

    def predict(self, frame: pd.DataFrame, encoded: dict[Recipe, Array]) -> Array:
        """`encoded` lets the pipelines of an ensemble share their work on this frame."""
        if self.recipe.encoded not in encoded:
            encoded[self.recipe.encoded] = self._encoder.transform(frame)
        x = encoded[self.recipe.encoded]
        for step in self._steps:
            x = np.asarray(step.transform(x), np.float32)
        guess = self._learner.predict(self._focused(x))
        return self._target.restored(guess) if self._target else guess

    def _focused(self, x: Array) -> Array:
        return x if self._weights is None else x * self._weights


class Target:
    """Standardises a number, or its logarithm."""

    def __init__(self, y: Array, log: bool) -> None:
        self._shift = (0 if y.min() > 0.01 * y.mean() else 0.05 * y.mean() or 1) if log else None
        self._least, self._mean, self._spread, self._factor = y.min(), 0.0, 1.0, 1.0
        warped = self.scaled(y)
        self._mean, self._spread = float(warped.mean()), float(warped.std()) or 1
        reach = np.ptp(warped) * (0.1 if log else 1)
        self._bounds = warped.min() - reach, warped.max() + reach

    def scaled(self, y: Array) -> Array:
        warped = y if self._shift is None else np.log(np.maximum(y, self._least) + self._shift)
        return np.asarray((warped - self._mean) / self._spread)

    def restored(self, guess: Array) -> Array:
        warped = (guess.astype(float) * self._spread + self._mean).clip(*self._bounds)
        return np.asarray(warped if self._shift is None else np.exp(warped) * self._factor - self._shift)

    def unbiased(self, guess: Array, truth: Array) -> Array:
        """The mean of logarithms falls short of the mean, by a factor that only unseen rows can show."""
        if self._shift is not None:
            self._factor = (truth.mean() + self._shift) / (self.restored(guess).mean() + self._shift)
        return self.restored(guess)


class Constant(Learner):
    """For training rows that all have one value, which most libraries refuse."""

    def __init__(self, lesson: Lesson) -> None:
        self._guess = constant(lesson.y, lesson.classes)

    def predict(self, x: Array) -> Array:
        return np.repeat(self._guess, len(x), axis=0)


def constant(y: Array, classes: int) -> Array:
    """The best guess for one row that knows nothing of it."""
    return np.array([(np.bincount(y, minlength=classes) + 1) / (len(y) + classes) if classes else y.mean()])
