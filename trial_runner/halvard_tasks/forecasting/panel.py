"""From a table with a row for each series and time, to a matrix with a row for each series."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halvard_tasks.contract import TaskError
from halvard_tasks.forecasting import calendars
from halvard_tasks.forecasting.history import Array
from halvard_tasks.tables import find_column, read_table
from halvard_tasks.tables.dates import is_date
from halvard_tasks.tables.numbers import is_number

FIELDS = ("series", "time", "target")


@dataclass(frozen=True)
class Panel:
    rows: Any  # a data frame of FIELDS, sorted, with no blanks
    columns: dict[str, str]  # what the file calls them
    calendar: calendars.Calendar

    @classmethod
    def read(cls, path: Path, task: dict[str, Any], calendar: calendars.Calendar | None = None) -> Panel:
        names = {field: task[field] for field in FIELDS if task.get(field)}
        table = read_table(path, expected=[*names.values()])
        return cls.of(table, {field: find_column(table, name, field) for field, name in names.items()}, calendar)

    @classmethod
    def of(cls, table: Any, columns: dict[str, str], calendar: calendars.Calendar | None = None) -> Panel:
        rows = _rows(table, columns)
        if calendar is None:
            if not (follows := _follows(rows)).any():
                raise TaskError("series: none has two values, so there is no telling how long a period is. Add rows.")
            calendar = calendars.infer(rows["time"].to_numpy(), follows)
        return cls(rows, columns, calendar)

    @property
    def ends(self) -> Any:
        """The last row of each series."""
        return self.rows.drop_duplicates("series", keep="last")

    def matrix(self, longest: int) -> Array:
        """Each series ends in the last column. NaN stands before its start, and in its gaps."""
        follows, places = _follows(self.rows), np.cumsum(np.r_[0, self._strides()])
        series = np.cumsum(np.r_[0, ~follows])
        ages = places[np.r_[~follows, True]][series] - places
        lengths = ages[np.r_[True, ~follows]] + 1
        width = min(longest, lengths.max(), 10 * int(lengths.mean()))  # one long series must not widen a million
        values, kept = np.full((len(lengths), width), np.nan), ages < width
        values[series[kept], width - 1 - ages[kept]] = self.rows["target"].to_numpy()[kept]
        return values

    def continued(self, newer: Panel) -> Panel:
        """The series of `newer`, each with what is known here of its past, if that joins it."""
        times, starts = self.rows["time"], newer.rows.drop_duplicates("series").set_index("series")["time"]
        if times.dtype.kind != starts.dtype.kind and "M" in (times.dtype.kind, starts.dtype.kind):
            raise TaskError(f"time: the model was fitted on times such as {times.iloc[0]}; spell these in that way.")
        newer._strides()  # alone, where a coarser frequency cannot pass for gaps
        start = starts.reindex(self.rows["series"]).to_numpy()
        older = replace(self, rows=self.rows[times.to_numpy() < start])
        ends = older.ends.set_index("series")["time"]
        reach = self.calendar.after(ends.to_numpy(), np.full(len(ends), 2))  # beyond any unevenness of one period
        joining = older.rows[older.rows["series"].isin(ends.index[starts[ends.index].to_numpy() <= reach])]
        parts = [rows for rows in (joining, newer.rows) if len(rows)]
        return replace(self, rows=pd.concat(parts).sort_values(["series", "time"]))

    def _strides(self) -> Array:
        """The periods from each row to the next of its series."""
        times, follows = self.rows["time"], _follows(self.rows)
        periods = self.calendar.periods(times.to_numpy())
        exact = np.where(follows, np.diff(periods), 1)
        strides = np.round(exact)
        astray, uneven = np.isnan(periods) | np.r_[False, strides < 1], np.r_[False, abs(exact - strides) > 0.15]
        if astray.any() or uneven.sum() > 0.2 * follows.sum():
            raise TaskError(
                f"time: {times.iloc[(astray if astray.any() else uneven).argmax()]} does not fit a value "
                f"{self.calendar.name}. Add up or average the rows to regular periods first."
            )
        if follows.sum() > 3 and strides[follows].min() > 1:
            raise TaskError(f"time: these rows are further apart than the model's, which come {self.calendar.name}.")
        return strides.astype(int)


def _follows(rows: Any) -> Array:
    return np.asarray(rows["series"].duplicated())[1:]


def _rows(table: Any, columns: dict[str, str]) -> Any:
    if len(set(columns.values())) < len(columns):
        raise TaskError(f"{', '.join(columns)}: each must be another column, not {', '.join(columns.values())}.")
    rows = pd.DataFrame({"series": 0} | {field: table[name] for field, name in columns.items()})
    rows = rows.dropna(subset="target")
    numbers = pd.to_numeric(rows["target"], errors="coerce").astype(float)
    if rows.empty:
        raise TaskError(f"target: {columns['target']} has no values. Name the column to forecast.")
    if len(bad := rows["target"][~np.isfinite(numbers) | (rows["target"].dtype.kind == "M")]):
        raise TaskError(f"target: {columns['target']} must hold finite numbers, not {bad.iloc[0]}. Leave such blank.")
    for field, name in columns.items():
        if blanks := rows[field].isna().sum():
            raise TaskError(f"{field}: {name} is blank in {blanks} of the rows. Fill them in, or remove them.")
    rows = rows.assign(target=numbers, time=_times(rows["time"])).sort_values(["series", "time"])
    if len(twice := rows[rows.duplicated(["series", "time"])]):
        name, time = twice["series"].iloc[0], twice["time"].iloc[0]
        if "series" in columns:
            raise TaskError(f"time: series {name} has several rows for {time}. Add them up, or split the series.")
        others = ", ".join(str(name) for name in table if name not in columns.values())
        raise TaskError(
            f"series: several rows are for {time}. Name the column that tells the series apart"
            f"{f' (one of {others})' if others else ''}, or add those rows up."
        )
    return rows


def _times(column: Any) -> Array:
    if column.dtype.kind in "iuf":
        if (column % 1).any():
            return np.asarray(column, float)
        column = column.astype("int64")
        for spelling, scale in (("%Y%m", 100), ("%Y%m%d", 10_000)):  # as numbers, each new year would be a gap
            if column.between(1800 * scale, 2200 * scale).all():
                dates = pd.to_datetime(column.astype(str), format=spelling, errors="coerce")
                if dates.notna().all():
                    return np.asarray(dates, "M8[us]")
        return np.asarray(column)
    if column.dtype.kind != "M":
        cells = column.astype(str).drop_duplicates()
        example = next((cell for cell in cells if not (is_date(cell) or is_number(cell))), cells.iloc[0])
        raise TaskError(f"time: {example} is not a date or a number like the rest. Spell dates as 2024-01-31.")
    return np.asarray(column, "M8[us]")
