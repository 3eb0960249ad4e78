"""Every feature that the joins allow, the most useful first. None is computed until it is called."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from halvard_tasks.contract import TaskError
from halvard_tasks.features.history import History, of_labels, of_numbers, take
from halvard_tasks.features.relations import DAY, Array, Join, as_dates, instants, match

OF_NUMBERS = ("mean", "last", "max", "sum", "std", "min", "recent", "trend")
OF_LABELS = ("last", "distinct", "mode")
IN_ORDER = ("last", "recent", "trend")  # these mean nothing for rows without times
STATISTICS = ("count", "since", "window", "mean", "last", "distinct", "mode", *OF_NUMBERS[2:])
MOST_JOINED_ROWS = 5_000_000  # beyond the rows of the two tables


class Feature(NamedTuple):
    table: str
    name: str
    label: bool  # or else a number
    compute: Callable[[], Array]


@dataclass
class Stacker:
    frames: dict[str, pd.DataFrame]
    times: dict[str, Array]  # of the tables that have them
    dated: bool  # whether times are dates, or plain numbers
    statistics: Sequence[str]
    notes: list[str]

    def across(self, join: Join, keys: pd.Series, cutoffs: Array | None, path: str) -> Iterator[Feature]:
        """Features for the rows that have these keys. Without cutoffs, only tables without times are used."""
        if cutoffs is not None:
            yield from self._join(join, keys, cutoffs, path)
        elif not join.time:
            rows, distinct = pd.factorize(keys, use_na_sentinel=False)  # rows with one key then have the same features
            for feature in self._join(join, pd.Series(distinct), None, path):
                yield feature._replace(compute=partial(_pick, feature, rows))

    def _join(self, join: Join, keys: pd.Series, cutoffs: Array | None, path: str) -> Iterator[Feature]:
        frame = self.frames[join.name]
        groups, wanted = match(frame[join.key], keys)
        times = self.times.get(join.name, np.full(len(frame), -np.inf))
        limits = np.zeros(len(keys)) if cutoffs is None else cutoffs
        history = History(np.arange(len(frame)), groups, times, wanted, limits if join.time else np.zeros(len(keys)))
        if not join.lookup:
            yield from self._summaries(join, history, path, bool(join.time), cutoffs is not None)
            return
        if (history.count() > 1).any():
            raise TaskError(f"related.key: {join.name} had one row for each {join.key!r}, and now has several")
        rows = take(history.rows, history.newest, -1)
        for own in self._columns(join):
            yield Feature(join.name, f"{path}.{own.name}", own.label, partial(_pick, own, rows))
        for name in join.dates if self.dated and cutoffs is not None else ():
            age = (limits - take(instants(frame[name], join.name)[0], rows)) / DAY
            yield Feature(join.name, f"TIME_SINCE({path}.{name})", False, age.copy)
        for child in join.children:
            links = frame[child.parent_key]
            links = links.convert_dtypes() if links.dtype.kind in "iu" else links  # a gap must not make floats
            found = pd.Series(links.array.take(rows, allow_fill=True))
            yield from self.across(child, found, cutoffs, f"{path}.{child.name}")

    def _columns(self, join: Join) -> Iterator[Feature]:
        frame = self.frames[join.name]
        for name in join.numbers:
            yield Feature(join.name, str(name), False, partial(_numbers, frame[name], join.name))
        for name in join.labels:
            yield Feature(join.name, str(name), True, partial(_labels, frame[name]))
        for name in join.dates:
            dates = as_dates(frame[name], f"related: {join.name}").dt
            for part in ("year", "month", "day_of_week", "hour"):
                values = partial(_numbers, getattr(dates, part), join.name)
                yield Feature(join.name, f"{part.upper()}({name})", False, values)

    def _summaries(self, join: Join, history: History, path: str, ordered: bool, deeper: bool) -> Iterator[Feature]:
        frame, unit = self.frames[join.name], DAY if self.dated else 1.0
        counts: list[tuple[str, str, Callable[[], Array]]] = [("count", "COUNT", history.count)]
        if ordered:
            counts += [("since", "TIME_SINCE_LAST", lambda: history.since() / unit)]
            counts += [("since", "TIME_SINCE_FIRST", lambda: history.since(first=True) / unit)]
            counts += [("window", f"COUNT_{n}D", partial(history.count, n * DAY)) for n in (1, 7, 30) if self.dated]
        yield from (Feature(join.name, f"{n}({path})", False, f) for kind, n, f in counts if kind in self.statistics)

        # What does not change with the cutoff is worked out once for each row, and summed up like its own columns.
        columns = list(self._columns(join))
        for child in join.children:
            columns += self.across(child, frame[child.parent_key], None, child.name)
        for statistic in self.statistics:
            for own in columns if ordered or statistic not in IN_ORDER else ():
                if statistic in (OF_LABELS if own.label else OF_NUMBERS):
                    name, label = f"{statistic.upper()}({path}.{own.name})", own.label and statistic != "distinct"
                    yield Feature(own.table, name, label, partial(_summary, statistic, history, own, unit))

        for child in join.children:
            if deeper and any(each.time for each in child.walk()):
                if reached := self._reach(history, frame[child.parent_key], child):
                    yield from self._summaries(
                        child, reached, f"{path}.{child.name}", ordered or bool(child.time), True
                    )
                else:
                    self.notes.append(f"{child.name} is left out: too many of its rows join each row of {join.name}.")

    def _reach(self, history: History, links: pd.Series, child: Join) -> History | None:
        """The child's rows, in the groups of the rows that lead to them. Each is known once both ends are."""
        own, linked = match(self.frames[child.name][child.key], links)
        left = pd.DataFrame({"link": linked[history.rows], "group": history.groups, "time": history.times})
        left = left[left["link"] >= 0].drop_duplicates(["link", "group"])  # keeps the earliest
        if np.bincount(own[own >= 0])[left["link"]].sum() > len(links) + len(own) + MOST_JOINED_ROWS:
            return None
        pairs = pd.DataFrame({"link": own, "row": np.arange(len(own))}).merge(left, on="link").sort_values("row")
        rows, groups, times = (pairs[name].to_numpy() for name in ("row", "group", "time"))
        if child.time:
            times = np.maximum(times, self.times[child.name][rows])
        return History(rows, groups, times, history.wanted, history.cutoffs)


def _numbers(values: pd.Series, table: str) -> Array:
    if values.dtype.kind == "m":
        values = values.dt.total_seconds() / 86_400
    try:
        numbers: Array = values.to_numpy(float, na_value=np.nan)
    except (ValueError, TypeError):
        raise TaskError(f"related: {values.name!r} of {table} held numbers, and now holds something else") from None
    return numbers


def _labels(values: pd.Series) -> Array:
    codes, names = pd.factorize(values)
    return take(np.array([str(name).removesuffix(".0") for name in names], dtype=object), codes, None)


def _pick(feature: Feature, rows: Array) -> Array:
    return take(feature.compute(), rows, None if feature.label else np.nan)


def _summary(statistic: str, history: History, feature: Feature, unit: float) -> Array:
    values = feature.compute()[history.rows]
    return of_labels(statistic, history, values) if feature.label else of_numbers(statistic, history, values, unit)
