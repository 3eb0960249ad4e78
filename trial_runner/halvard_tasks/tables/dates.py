"""A column of text as dates and times. Those with a zone are moved to UTC."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from halvard_tasks.tables.cells import AmbiguousError, each, spread
from halvard_trial.csv_numbers import is_blank

STAMP = pa.timestamp("us")
ORDERS = ("dmy", "mdy", "ymd")
_PARTS = r"^(?P<day>.*?)(?:(?:T|,? +|,? at )(?P<clock>\d{1,2}:\d{2}.*))?$"
_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:size]: at for at, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, 9)}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_EITHER = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_Y, _NAME, _D = r"(?P<y>[12]\d{3})", r"(?P<name>[a-z]{3,9})\.?", r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_PLAIN = [
    re.compile(pattern)
    for pattern in (
        r"(?P<y>\d{4})[-/.年] ?(?P<m>\d\d?)[-/.月] ?(?P<d>\d\d?)[.日]?",
        rf"{_Y}(?:[-/]| ?m)(?P<m>\d\d?)",
        rf"(?P<m>\d\d?)[-/]{_Y}",
        rf"{_Y}[- ]?q(?P<q>[1-4])",
        rf"q(?P<q>[1-4])[-/ ]?{_Y}",
        rf"{_D}[-/ ]?{_NAME},?[-/ ]?(?P<y>\d{{4}}|\d\d)",
        rf"{_NAME}[-/ ](?:{_D},?[-/ ])?{_Y}",
        rf"{_Y}[-/ ]{_NAME}(?:[-/ ]{_D})?",
    )
]


def is_date(cell: str) -> bool:
    parts = re.match(_PARTS, cell)
    return bool(parts and any(_day(parts["day"], order) for order in ORDERS))


def read(column: Any, order: str | None) -> tuple[Any, str | None, list[str]]:
    """The dates, their order of day and month, and the cells that are none. `order` settles what they do not."""
    for kind in (STAMP, pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            pa.array(spread(column, 30), pa.string()).cast(kind)  # a cast that fails goes on to the end, slowly
            return column.cast(kind).cast(STAMP), None, []
    whole = pc.unique(column).drop_null()
    parts = pc.extract_regex(whole, "(?s)" + _PARTS)
    days, clocks = parts.field("day"), parts.field("clock")
    order, dates = _days(pc.unique(days).to_pylist(), order)
    stamps = pc.add(each(days, dates, STAMP), each(clocks, _clocks(pc.unique(clocks).to_pylist()), pa.duration("us")))
    strays = [cell for cell in whole.filter(stamps.is_null()).to_pylist() if not is_blank(cell)]
    return stamps.take(pc.index_in(column, whole)), order, strays


def _days(cells: list[str], usual: str | None) -> tuple[str | None, dict[str, datetime | None]]:
    open_cells = [cell for cell in cells if _EITHER.fullmatch(cell)]
    readings = {order: [_day(cell, order) for cell in open_cells] for order in ORDERS}
    fewest = min(reading.count(None) for reading in readings.values())
    orders = [order for order in ORDERS if readings[order].count(None) == fewest]
    if len(orders) > 1 and usual in orders:
        orders = [usual]
    elif "dmy" in orders and open_cells and "." in open_cells[0]:  # nobody puts the month first with dots
        orders = ["dmy"]
    for cell, *days in zip(open_cells, *(readings[order] for order in orders), strict=True):
        if len(meanings := sorted({f"{day:%Y-%m-%d}" for day in days if day})) > 1:
            raise AmbiguousError(f"{cell} may be {' or '.join(meanings)}; write its dates like that, year first")
    return orders[0] if len(orders) == 1 else None, {cell: _day(cell, orders[0]) for cell in cells}


def _day(cell: str, order: str) -> datetime | None:
    if either := _EITHER.fullmatch(cell):
        first, mark, second, third = either.groups()
        short = len(third) == 2
        if (order == "ymd" and not (short and mark == "-" and len(first) == 2)) or (mark == "." and len(cell) < 8):
            return None  # 1.2.10 is a version
        parts = dict(zip(order, (first, second, third), strict=True))
    else:
        bare = _WEEKDAY.sub("", cell.lower())
        if not (found := next(filter(None, (pattern.fullmatch(bare) for pattern in _PLAIN)), None)):
            return None
        parts = found.groupdict()
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    month = _MONTH.get(parts["name"], 0) if "name" in parts else int(parts.get("m") or 3 * int(parts["q"]) - 2)
    try:
        return datetime(year, month, int(parts.get("d") or 1))
    except ValueError:
        return None


def _clocks(cells: list[str]) -> dict[str, Any]:
    stamps = pd.to_datetime([f"1970-01-01 {cell}" for cell in cells], format="mixed", utc=True, errors="coerce")
    since = stamps.as_unit("us") - pd.Timestamp(0, tz="UTC")
    return {cell: span for cell, span in zip(cells, since, strict=True) if pd.notna(span)}
