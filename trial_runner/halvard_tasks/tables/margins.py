"""Rows that a report has around its data: units below the header, and a total and footnotes at the foot."""

from __future__ import annotations

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from halvard_tasks.tables import dates, numbers
from halvard_trial.csv_numbers import is_blank

_TOTAL = re.compile(r"(grand )?totals?:?|sum(me)?:?|gesamt:?", re.I)
MOST_FOOTNOTES = 10


def without_margins(columns: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The rest of the columns, and a note for each row that went."""
    cells, notes = list(columns.values()), []
    start, end = 0, len(cells[0])
    if end < 3 or any(column.type != pa.string() for column in cells):
        return columns, []
    if _are_units(*([(column[row].as_py() or "").strip() for column in cells] for row in (0, 1))):
        start = 1
        notes.append("The row below the header holds no data, only words such as units, and is left out.")
    for row in reversed(range(max(2, end - 1 - MOST_FOOTNOTES), end)):
        filled = [column for column in cells if column[row].is_valid]
        label = filled[0][row].as_py() if filled else ""
        if _TOTAL.fullmatch(label) and pc.index(filled[0], label).as_py() == row:
            below = " So are the notes below it." if row < end - 1 else ""
            notes.append(f"The last row, {label!r}, sums up the others, and is left out.{below}")
            end = row
            break
        if len(filled) > 1:  # a footnote has one cell
            break
    return {name: column[start:end] for name, column in columns.items()}, notes


def _are_units(first: list[str], second: list[str]) -> bool:
    if any(numbers.is_number(cell) or dates.is_date(cell) for cell in first):
        return False
    over_numbers = [top for top, cell in zip(first, second, strict=True) if top and numbers.is_number(cell)]
    return len(over_numbers) > 1 and not all(map(is_blank, over_numbers))
