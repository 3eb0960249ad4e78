"""What the transformers of numbers and of sequences share."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from halvard_tasks.contract import TaskError
from halvard_tasks.features.evidence import Array


class Transformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def _numbers(self, X: Any, fitting: bool = False) -> Array:
        values = np.asarray(X)
        if values.ndim != 2 or values.dtype.kind not in "fiub":
            raise TaskError(f"{type(self).__name__} takes a table of numbers; encode other columns first")
        if fitting:
            self.n_features_in_ = values.shape[1]
            self.inputs_ = [str(name) for name in getattr(X, "columns", (f"x{i}" for i in range(values.shape[1])))]
        elif values.shape[1] != self.n_features_in_:
            raise TaskError(f"{type(self).__name__} was fitted on {self.n_features_in_} columns, not {values.shape[1]}")
        return values if values.dtype.kind == "f" else values.astype(float)

    def _cells(self, X: Any) -> list[Any]:
        """The cells of one column, which may come as a table of one column."""
        if getattr(X, "ndim", 1) == 2 and X.shape[1] == 1:
            return list(np.asarray(X)[:, 0])
        return list(np.asarray(X) if hasattr(X, "ndim") else X)

    def _inputs(self, given: Any) -> list[str]:
        return self.inputs_ if given is None else [str(name) for name in given]


def prefixed(names: Any, given: Any) -> Array:
    return np.array([name if given is None else f"{given[0]}: {name}" for name in names], dtype=object)
