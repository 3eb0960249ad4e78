"""Selection: drops columns that are mostly missing, constant, unimportant or collinear."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from halvard_tasks.features.base import Transformer
from halvard_tasks.features.evidence import Array, sample, standard, targets

MOST_CELLS = 500_000
LEAST_ROWS = 50  # with fewer, trees cannot tell what matters


class FeatureSelector(Transformer):
    """`dropped_` gives the reason for each column that goes. One is always left, as models need one."""

    def __init__(
        self,
        max_missing: float = 0.95,
        max_correlation: float = 0.98,
        max_features: int = 512,
        classify: bool | None = None,
    ) -> None:
        self.max_missing = max_missing
        self.max_correlation = max_correlation
        self.max_features = max_features
        self.classify = classify

    def fit(self, X: Any, y: Any = None) -> FeatureSelector:
        X = self._numbers(X, fitting=True)
        rows = sample(len(X), int(np.clip(MOST_CELLS // max(1, X.shape[1]), 1000, 10_000)))
        ranks = pd.DataFrame(X[rows]).replace([np.inf, -np.inf], np.nan).rank().to_numpy(float)
        missing = np.isnan(ranks)
        columns = standard(np.where(missing, -len(rows) / 2, ranks))  # to be missing is one more value
        reasons = np.full(X.shape[1], "", dtype=object)
        reasons[~columns.any(axis=0)] = "constant"
        reasons[missing.mean(axis=0) > self.max_missing] = "mostly missing"
        left = np.flatnonzero(reasons == "")
        if y is not None and len(left) > 1 and len(rows) >= LEAST_ROWS:
            margins = _importance(columns[:, left], targets(np.ravel(y)[rows], self.classify))
            reasons[left[margins <= 0]] = "unimportant"
            left = left[np.argsort(-margins, kind="stable")][: max(1, (margins > 0).sum())]
        reasons[left[self.max_features :]] = "unimportant"
        left = left[: self.max_features]
        alike = np.abs(columns[:, left].T @ columns[:, left]) > self.max_correlation * len(rows)
        kept: list[int] = []
        for place in range(len(left)):
            if alike[place, kept].any():
                reasons[left[place]] = "collinear"
            else:
                kept.append(place)
        self.kept_ = np.sort(left[kept]) if kept else np.arange(X.shape[1])[:1]
        self.dropped_ = {self.inputs_[i]: reasons[i] for i in np.setdiff1d(np.arange(X.shape[1]), self.kept_)}
        return self

    def transform(self, X: Any) -> Array:
        return self._numbers(X)[:, self.kept_]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(self._inputs(input_features), dtype=object)[self.kept_]


def _importance(columns: Array, target: Array) -> Array:
    """By how much each column's gain in boosted trees exceeds the best gain of any shuffled column."""
    import lightgbm

    both = np.column_stack([columns, np.random.default_rng(0).permutation(columns)])
    settings = {"num_leaves": 12, "max_bin": 31, "learning_rate": 0.2, "min_data_in_leaf": 10, "verbose": -1}
    settings |= {"num_threads": 1, "deterministic": True, "force_col_wise": True}
    gains = sum(
        lightgbm.train(settings, lightgbm.Dataset(both, each), 30).feature_importance("gain")
        for each in target.T.copy()
    )
    real, shuffled = np.split(np.asarray(gains), 2)
    return np.asarray(real - shuffled.max())
