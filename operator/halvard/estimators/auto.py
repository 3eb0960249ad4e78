"""`AutoClassifier` and `AutoRegressor`."""

import importlib
import numbers
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pyarrow import parquet
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from halvard.estimators import inputs
from halvard.local import embedded
from halvard.local.fitting import Fit, failure
from halvard.local.folder import StudyFolder
from halvard_tasks import model_file
from halvard_tasks.tables.names import distinct
from halvard_trial import threads


class _Auto(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        seconds: float | None = None,
        *,
        trials: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        test_fraction: float = 0,
        validation: str = "auto",
        models: Sequence[str] | None = None,
        limits: Mapping[str, float] | None = None,
        time: str | None = None,
        sensitive: str | None = None,
    ) -> None:
        self.seconds, self.trials, self.n_jobs, self.random_state = seconds, trials, n_jobs, random_state
        self.test_fraction, self.validation, self.models, self.limits = test_fraction, validation, models, limits
        self.time, self.sensitive = time, sensitive

    def _search(self, problem: str, data: Any, target: Any, groups: Any, began: float) -> None:
        if self.seconds is not None and not (isinstance(self.seconds, numbers.Real) and 0 < self.seconds < np.inf):
            raise ValueError(f"seconds must be a number above 0, not {self.seconds!r}.")
        check_consistent_length(data, target, groups)
        if len(data) == 1:
            raise ValueError("A model cannot be judged on 1 sample.")
        y, group = distinct([*data.columns, "y", "group"])[-2:]
        extra = {y: target} | ({} if groups is None else {group: pd.factorize(column_or_1d(groups))[0]})
        with tempfile.TemporaryDirectory(prefix="halvard-fit-", ignore_cleanup_errors=True) as scratch:
            file, output = Path(scratch, "X"), Path(scratch, "model.halvard")
            parquet.write_table(inputs.storable(data.assign(**extra)), file, compression=None, use_dictionary=False)
            settings = {
                "data": str(file),
                "target": y,
                "problem": problem,
                "group": group if group in extra else None,
                "testFraction": self.test_fraction,
                **{name: getattr(self, name) for name in ("validation", "models", "time", "sensitive")},
            }
            means = self.seconds, self.trials, self._jobs(), self._seed(), self.limits or {}
            study = Fit("tabular", settings, output, began, *means).study()
            status = embedded.run(study, StudyFolder(Path(scratch, "study")), meanwhile=_prepare_to_load)
            if not (status.task and status.task.model):
                raise ValueError(failure(status)[1])
            self.model_, report = model_file.load(output), model_file.report(output)
        self.leaderboard_, self.scores_ = pd.DataFrame(report["leaderboard"]), report["scores"]
        self.notes_ = (status.task.notes or "").splitlines()

    def _jobs(self) -> int | None:
        return max(1, threads.cores() + 1 + self.n_jobs) if self.n_jobs and self.n_jobs < 0 else self.n_jobs

    def _seed(self) -> int:
        if isinstance(self.random_state, numbers.Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _table(self, data: Any) -> Any:
        check_is_fitted(self, "model_")
        return inputs.table(self, data, reset=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.non_deterministic = self.seconds is not None or self.trials is None or self.n_jobs != 1
        return tags


class AutoClassifier(ClassifierMixin, _Auto):  # type: ignore[misc]
    """Searches for the best ensemble of classifiers within `seconds`, which is 30 unless `trials` is given.

    X may hold numbers, categories, text, dates and gaps. After `fit`, see `leaderboard_`, `scores_` and `notes_`.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with the same value in `groups` stay on one side of every split."""
        began = time.monotonic()
        data, labels = inputs.table(self, X, reset=True), inputs.target(self, y)
        if labels.dtype.kind == "f":
            check_classification_targets(labels)
        codes, classes = pd.factorize(labels, sort=True)
        if len(classes) == 1:
            raise ValueError(f"y has only one class, {classes[0]}, so there is nothing to tell apart.")
        self._search("classification", data, codes, groups, began)
        self.classes_ = classes.astype(labels.dtype)
        return self

    def predict_proba(self, X: Any) -> Any:
        data = self._table(X)
        chances = np.zeros((len(data), len(self.classes_)))
        chances[:, np.asarray(self.model_.classes_).astype(int)] = self.model_.predict_proba(data)
        return chances / chances.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Any:
        data = self._table(X)
        return self.classes_[np.asarray(self.model_.predict(data)).astype(int)]


class AutoRegressor(RegressorMixin, _Auto):  # type: ignore[misc]
    """Searches for the best ensemble of regressors within `seconds`, which is 30 unless `trials` is given.

    X may hold numbers, categories, text, dates and gaps. After `fit`, see `leaderboard_`, `scores_` and `notes_`.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with the same value in `groups` stay on one side of every split."""
        began = time.monotonic()
        data = inputs.table(self, X, reset=True)
        self._search("regression", data, inputs.target(self, y).astype(float), groups, began)
        return self

    def predict(self, X: Any) -> Any:
        data = self._table(X)
        return np.asarray(self.model_.predict(data), dtype=float)


def _prepare_to_load() -> None:
    """Imports what the model will need while there is still time."""
    for name in ("halvard_tasks.tabular.model", "lightgbm"):
        importlib.import_module(name)
