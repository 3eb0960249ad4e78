"""Rows that a report has around its data: units below the header, and a total at the foot."""

from __future__ import annotations

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from halvard_tasks.tables import dates, numbers
from halvard_trial.csv_numbers import is_blank

_TOTAL = re.compile(r"(grand )?totals?:?|sum(me)?:?|gesamt:?", re.I)


def without_margins(columns: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The rest of the columns, and a note for each row that went."""
    cells, notes = list(columns.values()), []
    start, end = 0, len(cells[0])
    if end < 3 or any(column.type != pa.string() for column in cells):
        return columns, []
    if _are_units(*([(column[row].as_py() or "").strip() for column in cells] for row in (0, 1))):
        start = 1
        notes.append("The row below the header holds no data, only words such as units, and is left out.")
    foot = next((column for column in cells if column[-1].is_valid), cells[0])
    if _TOTAL.fullmatch(foot[-1].as_py() or "") and pc.index(foot, foot[-1]).as_py() == end - 1:
        end -= 1
        notes.append(f"The last row, {foot[-1].as_py()!r}, sums up the others, and is left out.")
    return {name: column[start:end] for name, column in columns.items()}, notes


def _are_units(first: list[str], second: list[str]) -> bool:
    if any(numbers.is_number(cell) or dates.is_date(cell) for cell in first):
        return False
    over_numbers = [top for top, cell in zip(first, second, strict=True) if top and numbers.is_number(cell)]
    return len(over_numbers) > 1 and not all(map(is_blank, over_numbers))
