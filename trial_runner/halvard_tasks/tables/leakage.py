"""Columns that give the target away."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

SAMPLE, FEWEST_ROWS, MOST_CLASSES = 4000, 40, 20
UNEXPLAINED = {"classes": 0.03, "ranks": 0.004}  # the share of the target's variety that a leak leaves, at most


def leaks(frame: Any, target: Any) -> list[str]:
    """A sentence for each column by which alone, once the rows are sorted by it, neighbours agree on the target."""
    target = pd.Series(target)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(target.notna()))[:SAMPLE]
    truth = target.iloc[rows]
    if len(rows) < FEWEST_ROWS:
        return []
    ranked = truth.dtype.kind in "iuf" and truth.nunique() > MOST_CLASSES
    values = truth.rank().to_numpy() if ranked else pd.factorize(truth)[0]

    def variety(order: Any) -> float:
        steps = np.diff(values[order])
        # Even a copy of the target changes class once for each class.
        return float(np.sum(steps**2) if ranked else np.count_nonzero(steps) - values.max())

    chance = variety(np.arange(len(rows)))
    if chance < FEWEST_ROWS / 4:
        return []
    return [
        f"{name!r} alone all but gives the target away. If it is not known when you predict, leave it out with ignore."
        for name, column in pd.DataFrame(frame.iloc[rows]).items()
        if variety(_order(column)) < UNEXPLAINED["ranks" if ranked else "classes"] * chance
    ]


def _order(column: Any) -> Any:
    keys = column if column.dtype.kind in "iufmM" else pd.Series(pd.factorize(column.astype(str))[0])
    return keys.rank(method="first", na_option="bottom").to_numpy().argsort()
