"""From typed columns to a matrix of numbers, with gaps left as NaN. It is fitted on one fold's training rows."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from halvard_tasks.tabular.scores import Array

MOST_ONE_HOT = 32  # a column with more categories is also encoded by the target
MOST_SIGNALS = 8
PARTS = 5


class Encoder:
    """`categories` gives the number of categories in each column of the matrix that holds their codes."""

    def __init__(self, kinds: dict[str, str], classes: int, by_target: bool) -> None:
        self._kinds, self._classes, self._by_target = kinds, classes, by_target
        self._makers: list[tuple[str, Any]] = []
        self.categories: dict[int, int] = {}

    def fit_transform(self, frame: pd.DataFrame, y: Array) -> Array:
        self._numbers = [name for name, kind in self._kinds.items() if kind == "number"]
        blocks, signals = [frame[self._numbers].to_numpy(np.float32)], _signals(y, self._classes)
        for name, kind in self._kinds.items():
            for maker in self._makers_for(kind, frame[name]):
                if isinstance(maker, Codes):
                    self.categories[sum(block.shape[1] for block in blocks)] = len(frame[name].cat.categories)
                blocks.append(maker.fit_transform(frame[name], y if kind in ("series", "sequence") else signals))
                self._makers.append((name, maker))
        return np.hstack(blocks, dtype=np.float32)

    def transform(self, frame: pd.DataFrame) -> Array:
        made = (maker.transform(frame[name]) for name, maker in self._makers)
        return np.hstack([frame[self._numbers].to_numpy(np.float32), *made], dtype=np.float32)

    def _makers_for(self, kind: str, column: pd.Series) -> list[Any]:
        if kind == "category":
            count = len(column.cat.categories)
            if self._by_target and count > 2:
                return [TargetMeans()]
            return [Codes(), TargetMeans()] if count > MOST_ONE_HOT else [Codes()]
        if kind == "text":
            from halvard_tasks.tabular.text import Text

            return [Text()]
        if kind == "series":
            from halvard_tasks.features.series import SeriesFeatures

            return [SeriesFeatures(classify=bool(self._classes))]
        if kind == "sequence":
            from halvard_tasks.features.kmers import KmerFeatures

            return [KmerFeatures(classify=bool(self._classes))]
        return [Dates()] if kind == "date" else []


def _signals(y: Array, classes: int) -> Array:
    """The target as columns of numbers: itself, or whether it is each of the commonest classes."""
    if not classes:
        return np.asarray((y[:, None] - y.mean()) / (y.std() or 1))
    return np.asarray(y[:, None] == np.argsort(-np.bincount(y))[: 1 if classes == 2 else MOST_SIGNALS], float)


class Codes:
    def fit_transform(self, column: pd.Series, signals: Array) -> Array:
        return self.transform(column)

    def transform(self, column: pd.Series) -> Array:
        codes = column.array.codes[:, None]
        return np.where(codes < 0, np.float32("nan"), codes)


class TargetMeans:
    """Each category's mean target, shrunk to the overall mean. A training row's is taken from other rows only."""

    def fit_transform(self, column: pd.Series, signals: Array) -> Array:
        codes, count = column.array.codes.astype(int) + 1, len(column.cat.categories) + 1
        part = np.arange(len(codes)) % PARTS
        cells = part * count + codes
        sizes = np.bincount(cells, minlength=PARTS * count).reshape(PARTS, count, 1)
        centred = (signals - signals.mean(axis=0)).T
        sums = np.column_stack([np.bincount(cells, s, PARTS * count) for s in centred]).reshape(PARTS, count, -1)
        self._means = (sums.sum(axis=0) / (sizes.sum(axis=0) + 10)).astype(np.float32)
        return np.asarray(((sums.sum(axis=0) - sums) / (sizes.sum(axis=0) - sizes + 10))[part, codes], np.float32)

    def transform(self, column: pd.Series) -> Array:
        return np.asarray(self._means[column.array.codes.astype(int) + 1])


class Dates:
    def fit_transform(self, column: pd.Series, signals: Array) -> Array:
        self._start = column.min()
        return self.transform(column)

    def transform(self, column: pd.Series) -> Array:
        days, at = (column - self._start) / pd.Timedelta(days=1), column.dt
        parts = [days, at.day_of_year, at.day, at.day_of_week, at.hour + at.minute / 60]
        return np.column_stack([part.to_numpy(np.float32, na_value=np.nan) for part in parts])
