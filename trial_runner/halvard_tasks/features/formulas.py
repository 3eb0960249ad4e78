"""Formulas over numeric columns, and the base of the transformers that append some."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from halvard_tasks.features.base import Transformer
from halvard_tasks.features.evidence import Array, sample, span, standard, strength, targets, unexplained

# Each operator is its own spelling.
UNARY: dict[str, Callable[..., Array]] = {
    "{}^2": np.square,
    "abs({})": np.abs,
    "log|{}|": lambda x: np.log(np.abs(x)),
    "sqrt|{}|": lambda x: np.sqrt(np.abs(x)),
    "(1 / {})": lambda x: 1 / x,
    "{}^3": lambda x: x * x * x,
    "sin({})": np.sin,
}
PRODUCT = "({} * {})"
BINARY: dict[str, Callable[..., Array]] = {
    PRODUCT: np.multiply,
    "({} / {})": np.divide,
    "({} - {})": np.subtract,
    "({} + {})": np.add,
    "max({}, {})": np.maximum,
}
LARGEST = float(np.finfo(np.float32).max)
MOST_ROWS = 4000
LEAST_ROWS = 20
PROOF = 3.5  # standard errors
MOST_LINEAR = 128  # columns in the linear model that a new feature must improve on


class Step(NamedTuple):
    operator: str
    operands: tuple[Any, ...]  # formulas


Formula = Step | int  # or the number of a column


def evaluate(formula: Formula, X: Array) -> Array:
    if isinstance(formula, int):
        return X[:, formula].astype(float)
    operate = UNARY.get(formula.operator) or BINARY[formula.operator]
    with np.errstate(all="ignore"):
        return operate(*(evaluate(operand, X) for operand in formula.operands))


def spell(formula: Formula, names: Sequence[str]) -> str:
    if isinstance(formula, int):
        return names[formula]
    return formula.operator.format(*(spell(operand, names) for operand in formula.operands))


def limits(values: Array) -> Array:
    """The least, usual and greatest value to allow. A quotient's rare huge values would swamp a linear model."""
    known = np.sort(values[np.abs(values) < LARGEST])
    if not len(known):
        return np.zeros(3)
    low, usual, high = known[[len(known) // 500, len(known) // 2, -1 - len(known) // 500]]
    return np.array([low - (high - low) / 2, usual, high + (high - low) / 2]).clip(-LARGEST, LARGEST)


def tame(values: Array, bounds: Array | None = None) -> Array:
    low, usual, high = limits(values) if bounds is None else bounds
    return np.where(np.isnan(values), usual, np.clip(values, low, high))


def table(formulas: Sequence[Formula], X: Array) -> Array:
    """The formulas' values, tamed and standardised, as columns."""
    return standard(np.array([tame(evaluate(each, X)) for each in formulas]).reshape(-1, len(X)).T)


def confirm(proposed: Sequence[Formula], X: Array, target: Array, known: Array) -> list[Formula]:
    """Those that add to the known columns, and to each other, on rows that had no part in proposing them."""
    basis, proven = span(standard(known)), []
    values, residuals = unexplained(table(proposed, X), basis), unexplained(standard(target), basis)
    for i, formula in enumerate(proposed):
        column = values[:, [i]]
        bulk = np.clip(column, *np.quantile(column, [0.1, 0.9]))  # or a quotient's long tails would hide its effect
        if min(column.std(), residuals.std()) > 1e-3 and strength(np.hstack([column, bulk]), residuals).max() > PROOF:
            proven.append(formula)
            values, residuals = (unexplained(each, column / np.linalg.norm(column)) for each in (values, residuals))
    return proven


class FormulaFeatures(Transformer):
    """Gives the columns as they are, and after them the formulas that `_choose` finds, which are always finite."""

    classify: bool | None
    _choose: Callable[[Array, Array, list[int], Array], list[Formula]]

    def fit(self, X: Any, y: Any) -> FormulaFeatures:
        X = self._numbers(X, fitting=True)
        rows = sample(len(X), min(MOST_ROWS, max(500, 2_000_000 // max(1, X.shape[1]))))
        X, self.formulas_ = np.asfortranarray(X[rows]), []
        if len(rows) >= LEAST_ROWS:
            target, columns = targets(np.ravel(y)[rows], self.classify), standard(X.astype(float))
            # A factor of a product may leave the target's mean alone, but then it shows in the spread.
            half = slice(len(X) // 2)  # the other half is for checking
            signs = [
                strength(a, standard(b))
                for a in (columns[half], columns[half] ** 2)
                for b in (target[half], target[half] ** 2)
            ]
            order = [int(i) for i in np.argsort(-np.max(signs, axis=0), kind="stable") if columns[:, i].any()]
            if order and target.any():
                self.formulas_ = self._choose(X, target, order, columns[:, order[: min(MOST_LINEAR, len(X) // 8)]])
        self.limits_ = [limits(evaluate(formula, X)) for formula in self.formulas_]
        return self

    def transform(self, X: Any) -> Array:
        X = self._numbers(X)
        pairs = zip(self.formulas_, self.limits_, strict=True)
        return np.column_stack([X, *(tame(evaluate(formula, X), bounds).astype(X.dtype) for formula, bounds in pairs)])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names = self._inputs(input_features)
        return np.array([*names, *(spell(formula, names) for formula in self.formulas_)], dtype=object)
