"""How related tables join: their tree, their keys and their times."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_datetime64_any_dtype, is_hashable, is_numeric_dtype

from halvard_tasks.contract import TaskError
from halvard_tasks.tables import find_column

Array = NDArray[Any]
DAY = 86_400e6  # dates are counted in microseconds


@dataclass(frozen=True, eq=False)
class RelatedTable:
    name: str
    frame: pd.DataFrame
    key: str
    parent: str | None = None  # another related table, or else the main one
    parent_key: str | None = None  # if it is not `key`
    time: str | None = None  # when each row became known


@dataclass(frozen=True)
class Join:
    """What `fit` learns of a related table, so that a fresh one is read in the same way."""

    name: str
    key: str
    parent_key: str
    time: str | None
    lookup: bool  # at most one row for a key, known at all times
    numbers: list[str]
    dates: list[str]
    labels: list[str]
    children: list[Join]

    def walk(self) -> Iterator[Join]:
        yield self
        for child in self.children:
            yield from child.walk()


def plan(tables: Sequence[RelatedTable], main: pd.DataFrame, time: str | None, depth: int) -> list[Join]:
    """The joins from the main table. Refuses any through which the future could be seen."""

    def join(table: RelatedTable, parent: pd.DataFrame, dated: bool, level: int) -> Join:
        frame, name = table.frame, table.name
        key = find_column(frame, table.key, f"related.key of {name}")
        parent_key = find_column(parent, table.parent_key or key, f"related.parentKey of {name}")
        known_at = table.time and find_column(frame, table.time, f"related.time of {name}")
        own, wanted = match(frame[key], parent[parent_key])
        if level > depth:
            raise TaskError(f"related: {name} is {level} joins away, and the most is {depth}; join it nearer")
        if not (wanted >= 0).any():
            raise TaskError(f"related.key: no {key!r} of {name} is a {parent_key!r} of its parent; check both")
        if table.time and not time:
            raise TaskError(
                f"time: {name} has a time, so each main row needs a cutoff; name the column that says when it is "
                "predicted, or else rows from after that would leak in"
            )
        lookup = not table.time and np.bincount(own[own >= 0]).max() == 1
        dated = dated or bool(table.time)  # the items of an order are known when it is
        if time and not dated and not lookup:
            raise TaskError(
                f"related.time: {name} has several rows for a key and no time, so rows from after the cutoff would "
                "leak in; name the column that says when each became known (add an early date if they always were)"
            )
        children = [join(child, frame, dated, level + 1) for child in tables if child.parent == name]
        rest: list[Any] = [c for c in frame if c not in (key, known_at) and _is_plain(frame[c])]
        links = {child.parent_key for child in children}  # these name things, even where they are numbers
        numbers = [c for c in rest if frame[c].dtype.kind in "biufm" and c not in links]
        dates = [c for c in rest if is_datetime64_any_dtype(frame[c])]
        labels = [c for c in rest if c not in numbers + dates]
        return Join(name, key, parent_key, known_at, bool(lookup), numbers, dates, labels, children)

    names = [table.name for table in tables]
    if len(set(names)) < len(names):
        raise TaskError(f"related: two tables have the same name, among {', '.join(names)}; rename one")
    joins = [join(table, main, False, 1) for table in tables if table.parent is None]
    if lost := set(names) - {each.name for top in joins for each in top.walk()}:
        raise TaskError(
            f"related.parent: no chain of parents leads from {', '.join(sorted(lost))} to the main table; "
            f"name one of {', '.join(names)}, or leave it out for the main table"
        )
    return joins


def _is_plain(values: pd.Series) -> bool:
    """Whether each cell is one value. Parquet's lists and records are not."""
    return values.dtype != object or all(map(is_hashable, values))


def column(frame: pd.DataFrame, name: str, field: str) -> pd.Series:
    return frame[name if name in frame else find_column(frame, name, field)]


def match(keys: pd.Series, wanted: pd.Series) -> tuple[Array, Array]:
    """Codes that are equal where the keys are. A key that is missing, or wanted and not there, is -1."""
    (codes, known), (wanted_codes, asked) = pd.factorize(keys), pd.factorize(wanted)
    known, asked = (pd.Index(index.to_numpy()) for index in (known, asked))  # without categories
    if known.dtype != asked.dtype or known.dtype == object:
        # One file's 7 is another's 7.0 or "007". Python compares these exactly, where floats would merge long ones.
        read = _number if is_numeric_dtype(known) or is_numeric_dtype(asked) else str
        known, asked = (pd.Index([read(key) for key in index], dtype=object) for index in (known, asked))
        merged, known = pd.factorize(known)
        codes = np.append(merged, -1)[codes]
    return codes, np.append(known.get_indexer(asked), -1)[wanted_codes]


def _number(key: Any) -> Any:
    for read in (int, float) if isinstance(key, str) else ():
        with suppress(ValueError):
            return read(key)
    return key


def as_dates(values: pd.Series, field: str) -> pd.Series:
    if is_datetime64_any_dtype(values):
        return values
    try:
        return pd.to_datetime(values.astype(object), format="ISO8601")
    except (ValueError, TypeError):
        raise TaskError(
            f"{field}: {values.name!r} does not hold times; write them as 2024-01-31 09:30, all in one time zone"
        ) from None


def instants(values: pd.Series, field: str) -> tuple[Array, str | None]:
    """Times as floats, and what kind they are, if there are any. Rounding can hide a row, but never reveal one."""
    if values.isna().all():
        return np.full(len(values), np.nan), None
    if is_numeric_dtype(values):
        times = values.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(times), times, np.nan), "numbers"
    dates = as_dates(values, field)
    ticks = dates.to_numpy("datetime64[us]").astype(np.int64)  # in UTC, if they have a zone
    return np.where(dates.isna(), np.nan, ticks), f"dates {'with' if dates.dt.tz else 'without'} a time zone"
