"""The column to predict: whether it holds classes or numbers, and whether it can be learned at all."""

from __future__ import annotations

import numpy as np
import pandas as pd

from halvard_tasks.contract import TaskError
from halvard_tasks.tables import numbers
from halvard_tasks.tabular.scores import Array

FEWEST_ROWS = 10
MOST_NUMBERED_CLASSES = 10


def known(column: pd.Series) -> Array:
    return np.asarray(column.notna() & ~column.isin([np.inf, -np.inf, ""]))


def encode(column: pd.Series, problem: str) -> tuple[Array, Array | None]:
    """Numbers and None, or each row's place among the classes and those classes."""
    name, distinct = f"target: {column.name}", column.nunique()
    if len(column) < FEWEST_ROWS:
        raise TaskError(f"{name} has a value in only {len(column)} rows; a model needs {FEWEST_ROWS} at least.")
    if distinct == 1:
        raise TaskError(
            f"{name} is {column.iloc[0]} in every row, so it has one class and there is nothing to learn; "
            "add rows with other values, or name another column."
        )
    if pd.api.types.is_datetime64_any_dtype(column):
        raise TaskError(f"{name} holds dates; turn them into a number, such as the days since another date.")
    is_number = pd.api.types.is_numeric_dtype(column)
    if is_number and column.dtype.kind == "f" and (column % 1 == 0).all() and column.abs().max() < 2**53:
        column = column.astype("int64")  # a gap in a column of whole numbers makes floats of them
    if problem == "auto":
        if not is_number and (word := _stray_word(column)):
            raise TaskError(
                f"{name} is mostly numbers but has text, such as {word!r}; to predict a number, leave only numbers "
                "in it, or else set problem to classification."
            )
        few = distinct == 2 or (column.dtype.kind in "iu" and distinct <= min(MOST_NUMBERED_CLASSES, len(column) / 5))
        problem = "regression" if is_number and not few else "classification"
    if problem == "regression" and is_number:
        return column.to_numpy(float), None
    if problem == "regression" or distinct > max(len(column) / 2, MOST_NUMBERED_CLASSES):
        raise TaskError(_objection(name, column, problem))
    codes, classes = pd.factorize(np.asarray(column), sort=True)
    return codes, classes


def _stray_word(column: pd.Series) -> str | None:
    """The commonest word, if the rest looks like amounts."""
    counts = column.astype(str).value_counts()
    numeric = np.array([numbers.is_number(cell) for cell in counts.index])
    amounts = numeric.sum() > MOST_NUMBERED_CLASSES and 0.9 * len(column) < counts[numeric].sum() < len(column)
    return str(counts.index[~numeric][0]) if amounts else None


def _objection(name: str, column: pd.Series, problem: str) -> str:
    words = column[pd.to_numeric(column, errors="coerce").isna()]
    if problem == "regression" or 0 < len(words) < len(column) / 2:
        return (
            f"{name} is text, such as {[*words[:1], *column[:1]][0]!r}; to predict a number, leave only numbers in it."
        )
    return (
        f"{name} has {column.nunique()} different values in {len(column)} rows, too many to be classes; "
        "name another column or, if they are amounts, use regression."
    )
