"""Statistics of a series in each cell, after tsfresh, filtered by false-discovery rate."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from halvard_tasks.contract import TaskError
from halvard_tasks.features.base import Transformer, prefixed
from halvard_tasks.features.evidence import Array, discoveries, sample, standard, targets

MOST_ROWS = 5000  # to choose by
BATCH = 500_000  # values
BANDS = 8


class SeriesFeatures(Transformer):
    """Gaps in a series are closed up. A statistic that a series is too short for takes its median in training."""

    def __init__(self, false_discovery_rate: float = 0.05, classify: bool | None = None) -> None:
        self.false_discovery_rate = false_discovery_rate
        self.classify = classify

    def fit(self, X: Any, y: Any = None) -> SeriesFeatures:
        cells = self._cells(X)
        rows = sample(len(cells), MOST_ROWS)
        found = pd.DataFrame(_describe([cells[row] for row in rows]))
        ranks = standard(found.rank().to_numpy())
        self.kept_ = np.flatnonzero(ranks.any(axis=0))
        if y is not None:
            target = targets(np.ravel(y)[rows], self.classify, ranked=True)
            self.kept_ = np.sort(discoveries(ranks, target, self.false_discovery_rate))
        self.medians_ = found[self.kept_].median().to_numpy(np.float32)
        return self

    def transform(self, X: Any) -> Array:
        found = _describe(self._cells(X))[:, self.kept_]
        return np.where(np.isnan(found), self.medians_, found)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return prefixed([NAMES[i] for i in self.kept_], input_features)


@np.errstate(all="ignore")
def _describe(cells: list[Any]) -> Array:
    """Series of one length are described together, so none is padded and none affects another."""
    try:
        series = [np.ravel(np.asarray(() if cell is pd.NA else cell, dtype=float)) for cell in cells]
    except (ValueError, TypeError):
        raise TaskError("SeriesFeatures takes one column with an array of numbers in each cell") from None
    series = [each[np.isfinite(each)] for each in series]
    lengths = pd.Series([len(each) for each in series], dtype=int)
    found = np.full((len(series), len(NAMES)), np.nan, np.float32)
    found[:, NAMES.index("length")] = lengths
    for rows in lengths.groupby(lengths).indices.values():
        length = len(series[rows[0]])
        for batch in np.array_split(rows, min(len(rows), 1 + len(rows) * length // BATCH)) if length else ():
            found[batch] = np.column_stack(list(_statistics(np.array([series[row] for row in batch])).values()))
    found[np.isinf(found)] = np.nan
    return found


@np.errstate(all="ignore")
def _statistics(x: Array) -> dict[str, Array]:
    def mean(values: Array) -> Array:  # NaN, and no warning, where there are none
        return np.asarray(values.sum(axis=1) / values.shape[1])

    def longest(marked: Array) -> Array:
        return np.asarray((steps - np.maximum.accumulate(np.where(marked, -1, steps), axis=1)).max(axis=1) / n)

    n = x.shape[1]
    steps, change, std = np.arange(n), np.diff(x), x.std(axis=1)
    centred, time = x - x.mean(axis=1, keepdims=True), steps - (n - 1) / 2
    z = centred / np.where(std > 1e-12 * np.abs(x[:, 0]), std, np.nan)[:, None]
    power, frequency = np.abs(np.fft.rfft(z)) ** 2, np.fft.rfftfreq(n)
    power /= power.sum(axis=1, keepdims=True)
    band = np.minimum(frequency * 2 * BANDS, BANDS - 1).astype(int)
    quantiles = np.quantile(x, [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1], axis=1)
    return {
        "length": np.full(len(x), n),
        "mean": mean(x),
        "sum": x.sum(axis=1),
        "std": std,
        "root mean square": np.sqrt(mean(x * x)),
        "skewness": mean(z * z * z),
        "kurtosis": mean((z * z) ** 2),
        **dict(zip(("min", "10%", "25%", "median", "75%", "90%", "max"), quantiles, strict=True)),
        "range": quantiles[-1] - quantiles[0],
        "first": x[:, 0],
        "last": x[:, -1],
        "place of min": x.argmin(axis=1) / n,
        "place of max": x.argmax(axis=1) / n,
        "slope": centred @ time / (time @ time),
        "trend correlation": mean(z * time) / time.std(),
        "mean absolute change": mean(np.abs(change)),
        "greatest change": np.abs(change).max(axis=1, initial=0),
        "share of rises": mean(change > 0),
        "share of peaks": mean((change[:, :-1] > 0) & (change[:, 1:] < 0)),
        "share above mean": mean(centred > 0),
        "share of outliers": mean(np.abs(z) > 2),
        "share of zeros": mean(x == 0),
        "mean crossings": mean(np.diff(centred > 0)),
        "longest run above mean": longest(centred > 0),
        "longest run below mean": longest(centred < 0),
        "complexity": np.sqrt(mean(np.diff(z) ** 2)),
        "time asymmetry": mean(np.diff(z) ** 2 * np.diff(z)),
        **{f"autocorrelation {lag}": mean(z[:, lag:] * z[:, :-lag]) for lag in (1, 2, 3, 4, 7, 12, 24)},
        **{f"mean of quarter {i + 1}": mean(part) for i, part in enumerate(np.array_split(x, 4, axis=1))},
        **{f"power in band {i + 1}": power @ (band == i) for i in range(BANDS)},
        "peak frequency": frequency[power.argmax(axis=1)],
        "peak power": power.max(axis=1),
        "mean frequency": power @ frequency,
        "spectral entropy": -(power * np.log(power + 1e-30)).sum(axis=1),
    }


NAMES = list(_statistics(np.zeros((1, 1))))
