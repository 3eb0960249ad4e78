"""Statistics of the rows that each query may see: those of its group from strictly before its cutoff.

Rows are sorted once, by group and time, so that what a query sees is a prefix of its group. Every statistic is
accumulated within groups and read off at the end of that prefix. A later row therefore cannot change even a rounding.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from halvard_tasks.features.relations import Array

RECENT_ROWS = 5


def take(values: Array, rows: Array, missing: float | None = np.nan) -> Array:
    """`values[rows]`, with `missing` for row -1."""
    taken: Array = np.append(values, np.array([missing]))[rows]
    return taken


class History:
    def __init__(self, rows: Array, groups: Array, times: Array, wanted: Array, cutoffs: Array) -> None:
        """`groups` and `times` describe `rows` of some table; `wanted` and `cutoffs` describe the queries."""
        keep = np.flatnonzero((groups >= 0) & ~np.isnan(times) & np.isin(groups, wanted))
        self._instants, ranks = np.unique(times[keep], return_inverse=True)
        width = len(self._instants) + 1
        places = groups[keep] * width + ranks
        order = np.argsort(places, kind="stable")
        self._places, self._base = places[order], wanted * width
        self.rows, self.groups, self.times = rows[keep[order]], groups[keep[order]], times[keep[order]]
        self.wanted, self.cutoffs = wanted, cutoffs
        self.start, self.end = np.searchsorted(self._places, self._base), self._before(cutoffs)
        self.newest = np.where(self.end > self.start, self.end - 1, -1)

    def _before(self, cutoffs: Array) -> Array:
        ranks = np.where(np.isnan(cutoffs), 0, np.searchsorted(self._instants, cutoffs))
        return np.asarray(np.searchsorted(self._places, self._base + ranks))

    @cached_property
    def _grouper(self) -> Any:
        codes = np.cumsum(np.diff(self.groups, prepend=-1) > 0) - 1
        return pd.Categorical.from_codes(codes, pd.RangeIndex(codes.max(initial=0) + 1))

    def running(self, how: str, values: Array) -> Array:
        groups: Any = pd.Series(values).groupby(self._grouper, observed=False)
        result: Array = groups.transform(how).to_numpy()
        return result

    def final(self, how: str, values: Array, missing: float = np.nan) -> Array:
        return take(self.running(how, values), self.newest, missing)

    def latest(self, marked: Array) -> Array:
        """The last marked row that each query sees."""
        found = take(np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1)), self.newest, -1)
        return np.where(found >= self.start, found, -1)

    def count(self, window: float | None = None) -> Array:
        counts: Array = self.end - (self.start if window is None else self._before(self.cutoffs - window))
        return counts

    def since(self, first: bool = False) -> Array:
        rows = np.where(self.newest < 0, -1, self.start) if first else self.newest
        elapsed: Array = self.cutoffs - take(self.times, rows)
        return elapsed


def of_numbers(statistic: str, history: History, x: Array, unit: float) -> Array:
    """`x` is in the history's order. Missing values are passed over. A trend is per `unit` of time."""
    known = np.isfinite(x)

    def moment(a: Array, b: Array) -> Array:
        """Welford's sum of products of deviations. Sums of raw squares would cancel for large values."""
        n = history.running("cumsum", known.astype(float))
        da = deviation(a, n)
        db = da if b is a else deviation(b, n)
        return history.final("cumsum", np.where(known & (n > 1), da * db * n / (n - 1), 0))

    def deviation(a: Array, n: Array) -> Array:
        a = np.where(known, a - history.running("first", np.where(known, a, np.nan)), 0)
        centred: Array = a - history.running("cumsum", a) / n
        return centred

    result: Array
    match statistic:
        case "sum":
            result = history.final("cumsum", np.where(known, x, 0), 0)
        case "mean":
            result = of_numbers("sum", history, x, unit) / history.final("cumsum", known.astype(float))
        case "std":
            result = np.sqrt(moment(x, x) / np.maximum(history.final("cumsum", known.astype(float)) - 1, 0))
        case "min" | "max":
            result = history.final(f"cum{statistic}", np.where(known, x, np.inf if statistic == "min" else -np.inf))
        case "last":
            result = take(x, history.latest(known))
        case "trend":
            result = moment(x, history.times) / moment(history.times, history.times) * unit
        case _:  # the mean of the recent rows
            rows = history.newest - np.arange(RECENT_ROWS)[:, None]
            recent = take(np.where(known, x, np.nan), np.where(rows >= history.start, rows, -1))
            result = np.nansum(recent, axis=0) / np.isfinite(recent).sum(axis=0)
    return result


def of_labels(statistic: str, history: History, labels: Array) -> Array:
    codes, names = pd.factorize(labels)
    known = codes >= 0
    if statistic == "last":
        return take(labels, history.latest(known), None)
    pairs = history.groups * (len(names) + 1) + codes + 1
    seen = np.where(known, pd.Series(pairs).groupby(pairs, sort=False).cumcount() + 1, 0)
    if statistic == "distinct":
        return history.final("cumsum", (seen == 1).astype(float), 0)
    # The mode: of the most frequent labels, the one that was seen last.
    return take(labels, history.latest(known & (seen == history.running("cummax", seen))), None)
