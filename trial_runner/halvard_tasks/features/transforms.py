"""A budgeted search over a tree of transforms, after Cognito and ExploreKit."""

from __future__ import annotations

import math
import time
from typing import Any

import numpy as np

from halvard_tasks.features.evidence import Array, span, standard, unexplained
from halvard_tasks.features.formulas import BINARY, UNARY, Formula, FormulaFeatures, Step, confirm, table

MOST_COLUMNS = 10
MOST_DEPTH = 3
BINS = 12


class TransformSearch(FormulaFeatures):
    """Grows the tree best first, and keeps a formula if it lowers a linear model's loss on held-out rows.

    Ends after `max_candidates` formulas or `seconds`, whichever is first. Only without `seconds` is it repeatable.
    """

    def __init__(
        self,
        seconds: float | None = None,
        max_candidates: int = 1500,
        max_features: int = 16,
        classify: bool | None = None,
    ) -> None:
        self.seconds = seconds
        self.max_candidates = max_candidates
        self.max_features = max_features
        self.classify = classify

    def fit(self, X: Any, y: Any) -> FormulaFeatures:
        self.tried_, self._deadline = 0, time.monotonic() + (math.inf if self.seconds is None else self.seconds)
        return super().fit(X, y)

    def _choose(self, X: Array, target: Array, order: list[int], linear: Array) -> list[Formula]:
        half, columns, judge = len(X) // 2, order[:MOST_COLUMNS], _Judge(linear, target)
        chosen: list[Formula] = []
        frontier: dict[Formula, float] = dict.fromkeys(columns, math.inf)
        while frontier and len(chosen) < self.max_features:
            if self.tried_ >= self.max_candidates or time.monotonic() >= self._deadline:
                break
            parent = max(frontier, key=frontier.__getitem__)
            del frontier[parent]
            children = _children(parent, columns)[: self.max_candidates - self.tried_]
            self.tried_ += len(children)
            values = table(children, X[:half])
            # A difference adds nothing to a linear model, though its absolute value may: so parents are ranked by
            # any dependence, and only those to be accepted by a linear one.
            promise = _dependence(values, judge.residuals[:half])
            frontier |= {c: p for c, p in zip(children, promise, strict=True) if _depth(c) < MOST_DEPTH}
            best = children[int(np.argmax(judge.gains(values)))]
            if judge.accepts(best, X):
                chosen.append(best)
        return chosen


class _Judge:
    """A linear model that is fitted on the first half of the rows and scored on the second."""

    def __init__(self, columns: Array, target: Array) -> None:
        self.half, self.target = len(target) // 2, target
        self.columns = np.column_stack([np.ones(len(target)), columns])
        self.residuals, self.basis = self._residuals(self.columns), span(self.columns[: self.half])

    def _residuals(self, columns: Array) -> Array:
        train = columns[: self.half]
        weights = np.linalg.solve(train.T @ train + 1e-3 * np.eye(train.shape[1]), train.T @ self.target[: self.half])
        residuals: Array = self.target - columns @ weights
        return residuals

    def gains(self, values: Array) -> Array:
        fits = standard(unexplained(values, self.basis)).T @ self.residuals[: self.half]
        gains: Array = (fits**2).sum(axis=1)
        return gains

    def accepts(self, formula: Formula, X: Array) -> bool:
        columns, held = np.column_stack([self.columns, table([formula], X)]), slice(self.half, None)
        residuals = self._residuals(columns)
        if (self.residuals**2 - residuals**2)[held].mean() <= 1e-4:
            return False
        # A loss can also fall by chance, or because the formula undoes some overfitting.
        if not confirm([formula], X[held], self.target[held], self.columns[held]):
            return False
        self.columns, self.residuals, self.basis = columns, residuals, span(columns[: self.half])
        return True


def _children(parent: Formula, columns: list[int]) -> list[Formula]:
    """Two columns are paired once, under the first of them."""
    others = columns[columns.index(parent) + 1 :] if isinstance(parent, int) else columns
    return [
        *(Step(operator, (parent,)) for operator in UNARY),
        *(Step(operator, (parent, other)) for other in others for operator in BINARY),
        *(Step("({} / {})", (other, parent)) for other in others),
    ]


def _depth(formula: Formula) -> int:
    return 0 if isinstance(formula, int) else 1 + max(map(_depth, formula.operands))


def _dependence(values: Array, residuals: Array) -> Array:
    """How much of the residuals a step function of each standardised column explains."""
    width = values.shape[1]
    bins = (np.clip(values * BINS / 5 + BINS / 2, 0, BINS - 1).astype(int) + np.arange(width) * BINS).ravel()
    sums = [np.bincount(bins, np.repeat(each, width), width * BINS) for each in residuals.T]
    explained = np.square(sums).sum(axis=0) / np.maximum(np.bincount(bins, minlength=width * BINS), 1)
    return np.asarray(explained.reshape(width, BINS).sum(axis=1))
