"""Deep feature synthesis: features of each main row from the tables that join it, as they stood at its cutoff."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from halvard_tasks.contract import TaskError
from halvard_tasks.features.relations import DAY, Array, RelatedTable, column, instants, plan
from halvard_tasks.features.stacking import STATISTICS, Feature, Stacker

__all__ = ["FeatureSynthesis", "RelatedTable"]

MOST_CATEGORIES = 100


class FeatureSynthesis(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A related row counts only if its time, and that of each row on the way to it, is before the main row's `time`.

    `fit` chooses the features, without the target: it drops constant and repeated ones, and gives each table an equal
    share of `max_features`. `notes_` then holds sentences that the user should read.
    """

    def __init__(
        self,
        tables: Sequence[RelatedTable],
        time: str | None = None,
        depth: int = 2,
        max_features: int = 128,
        statistics: Sequence[str] = STATISTICS,
    ) -> None:
        self.tables = tables
        self.time = time
        self.depth = depth
        self.max_features = max_features
        self.statistics = statistics

    def fit(self, X: pd.DataFrame, y: Any = None) -> FeatureSynthesis:
        self.fit_transform(X)
        return self

    @np.errstate(all="ignore")
    def fit_transform(self, X: pd.DataFrame, y: Any = None) -> pd.DataFrame:
        self.joins_ = plan(self.tables, X, self.time, self.depth)
        self.clock_ = self._cutoffs(X)[1]
        if self.time and not self.clock_:
            raise TaskError(f"time: {self.time!r} is empty; name the column that says when each row is predicted")
        self.notes_ = [
            f"{join.name} has no time, so all of it is taken as known before every cutoff."
            for join in self.joins_
            if self.time and not join.time
        ]
        share, full = max(1, self.max_features // max(1, len(self.tables))), set()
        counts: Counter[str] = Counter()
        columns, seen = dict[str, Any](), dict[int, Array]()
        for feature in self._features(X, self.tables, self.notes_):
            if counts[feature.table] == share or len(columns) == self.max_features:
                full.add(feature.table)
                continue
            values: Any = feature.compute()
            values = _categorical(values, _common(values)) if feature.label else _finite(values)
            bits = values.codes if feature.label else values.view(np.int32)  # so that NaN equals NaN
            first = seen.setdefault(crc32(bits), bits)
            if (bits != bits[0]).any() and (first is bits or not np.array_equal(first, bits)):
                columns[feature.name] = values
                counts[feature.table] += 1
        self.notes_ += [f"{name} gives more features than the {counts[name]} that are kept." for name in sorted(full)]
        self.dtypes_ = {name: values.dtype for name, values in columns.items()}
        return pd.DataFrame(columns, index=X.index, copy=False)

    @np.errstate(all="ignore")
    def transform(self, X: pd.DataFrame, tables: Sequence[RelatedTable] = ()) -> pd.DataFrame:
        """Any of `tables` takes the place of the fitted one of its name."""
        if unknown := {table.name for table in tables} - {table.name for table in self.tables}:
            raise TaskError(f"related: no table called {', '.join(sorted(unknown))} was used in training")
        columns: dict[str, Any] = {}
        for feature in self._features(X, [*self.tables, *tables], []):
            if feature.name in self.dtypes_:
                values, dtype = feature.compute(), self.dtypes_[feature.name]
                columns[feature.name] = _categorical(values, dtype) if feature.label else _finite(values)
        if lost := [name for name in self.dtypes_ if name not in columns]:
            raise TaskError(f"related: the join for {lost[0]} is too large; predict fewer rows at a time")
        return pd.DataFrame(columns, index=X.index, copy=False)

    def require_cutoffs(self, X: pd.DataFrame) -> None:
        """A row that has none would be predicted as if it had no history."""
        cutoffs = self._cutoffs(X)[0]
        if cutoffs is not None and any(table.time for table in self.tables) and (gaps := np.isnan(cutoffs).sum()):
            raise TaskError(
                f"time: {self.time!r} is empty in {gaps} of the rows, so their history in the related tables is "
                "unknown; fill it in or remove them."
            )

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(list(self.dtypes_), dtype=object)

    def _cutoffs(self, X: pd.DataFrame) -> tuple[Array | None, str | None]:
        return instants(column(X, self.time, "time"), "time") if self.time else (None, None)

    def _features(self, X: pd.DataFrame, tables: Sequence[RelatedTable], notes: list[str]) -> Iterator[Feature]:
        frames, times = {table.name: table.frame for table in tables}, {}
        cutoffs, clock = self._cutoffs(X)
        if clock not in (None, self.clock_):
            raise TaskError(f"time: {self.time!r} held {self.clock_} in training, and now holds {clock}")
        dated = self.clock_ not in (None, "numbers")
        for join in (each for top in self.joins_ for each in top.walk()):
            frame, field = frames[join.name], f"related.time of {join.name}"
            needed = (join.key, *join.numbers, *join.dates, *join.labels, *(c.parent_key for c in join.children))
            frames[join.name] = pd.DataFrame({n: column(frame, n, f"related: {join.name}").array for n in needed})
            if join.time and cutoffs is not None:
                times[join.name], own = instants(column(frame, join.time, field), field)
                if own not in (None, self.clock_):
                    raise TaskError(f"{field}: it holds {own}, but the cutoffs are {self.clock_}; write both alike")
                notes += _doubts(join.name, times[join.name], cutoffs, dated)
        stacker = Stacker(frames, times, dated, self.statistics, notes)
        for join in self.joins_:
            keys = column(X, join.parent_key, f"related.parentKey of {join.name}")
            yield from stacker.across(join, keys, cutoffs, join.name)


def _doubts(name: str, times: Array, cutoffs: Array, dated: bool) -> Iterator[str]:
    if missing := np.isnan(times).sum():
        yield f"{name} has no time in {missing} of its rows, which are never used."
    if dated and not (times % DAY > 0).any() and (cutoffs % DAY > 0).any():
        yield f"{name} has days but no hours, so each row counts from midnight: later events of that day may leak in."


def _common(labels: Array) -> pd.CategoricalDtype:
    counts = pd.Series(labels, dtype=object).value_counts(sort=False).sort_values(ascending=False, kind="stable")
    return pd.CategoricalDtype(counts.index[:MOST_CATEGORIES])


def _categorical(labels: Array, dtype: pd.CategoricalDtype) -> pd.Categorical:
    return pd.Categorical.from_codes(dtype.categories.get_indexer(pd.Index(labels, dtype=object)), dtype=dtype)


def _finite(values: Array) -> Array:
    values = values.astype(np.float32)
    values[~np.isfinite(values)] = np.nan
    return values
