"""How much each column says of the target, or of the sensitive groups."""

from __future__ import annotations

import numpy as np
import pandas as pd
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from halvard_tasks.tabular.scores import Array

MOST_ROWS = 5000
TREES = 16


def of_columns(x: Array, y: Array, classes: int) -> Array:
    """Weights about 1, for models that would otherwise take every column to matter alike."""
    x, y = x[: min(MOST_ROWS, 300_000 // x.shape[1] + 200)], y[: min(MOST_ROWS, 300_000 // x.shape[1] + 200)]
    kind = ExtraTreeClassifier if classes else ExtraTreeRegressor
    y = y if classes else np.asarray(pd.Series(y).rank())
    trees = (kind(max_features=0.4, min_samples_split=12, random_state=seed).fit(x, y) for seed in range(TREES))
    shares = np.mean([tree.feature_importances_ for tree in trees], axis=0)
    return np.asarray(shares * len(shares) + 0.01, np.float32)


def without_proxies(frame: pd.DataFrame, kinds: dict[str, str], groups: Array, most: float) -> dict[str, str]:
    """The columns whose tie to the groups is at most that. If there are none, the one with the weakest."""
    ties = {name: _tie(frame[name].iloc[:MOST_ROWS], kind, groups[:MOST_ROWS]) for name, kind in kinds.items()}
    return {name: kind for name, kind in kinds.items() if ties[name] <= max(most, min(ties.values()))}


def _tie(column: pd.Series, kind: str, groups: Array) -> float:
    """Cramér's V, less what chance alone would give. Text and the like may say anything, and count as 1."""
    if kind not in ("number", "date", "category"):
        return 1
    bands = column.cat.codes if kind == "category" else (column.rank(pct=True) * 8).fillna(-1).astype(int)
    seen = pd.crosstab(np.asarray(bands), groups).to_numpy()
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(groups)
    excess = ((seen - expected) ** 2 / expected).sum() - (seen.shape[0] - 1) * (seen.shape[1] - 1)
    return float(np.sqrt(max(0, excess) / len(groups) / max(1, min(seen.shape) - 1)))
