"""A column of text as numbers, in whichever way they are written."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from halvard_tasks.tables.cells import AmbiguousError, each, sample
from halvard_trial import csv_numbers

_CURRENCY = re.compile(r"\s*[$€£¥₹]\s*")
_CODE = r"^(0\d+|0[xX].*|\d{19,})$"


def marks(column: Any) -> set[str]:
    """The decimal marks that some of its cells show beyond doubt, if it holds numbers."""
    cells = [_bare(cell) for cell in sample(column, 30)]
    return {mark} if all(map(is_number, cells)) and (mark := csv_numbers.decimal_mark(cells)) else set()


def is_number(cell: str) -> bool:
    return csv_numbers.number(_bare(cell), ".") is not None


def are_codes(column: Any) -> bool:
    """Whether it has digits that a number would not keep, as 007 has."""
    cells = sample(column, 30)
    if not all(cell.isdigit() or cell[:2].lower() == "0x" for cell in cells):
        return False
    suspects = pc.or_(pc.starts_with(column, "0"), pc.greater(pc.binary_length(column), 18))
    return bool(pc.any(pc.match_substring_regex(pc.unique(column.filter(suspects)), _CODE)).as_py())


def read(column: Any, mark: str | None) -> tuple[Any, str | None, list[str]]:
    """The numbers, their decimal mark, and the cells that are none. `mark` settles what the column does not."""
    cells = [_bare(cell) for cell in sample(column)]
    shown = csv_numbers.decimal_mark(cells)
    if all(map(str.isdigit, cells)):
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.int64()), None, []
    with suppress(pa.ArrowInvalid):
        if (shown or mark) == ".":
            return column.cast(pa.float64()), ".", []
        if shown == "," and not pc.any(pc.match_substring(column, ".")).as_py():
            return pc.replace_substring(column, ",", ".").cast(pa.float64()), ",", []
    return _read_slowly(column, mark)


def _read_slowly(column: Any, mark: str | None) -> tuple[Any, str | None, list[str]]:
    cells = [cell for cell in pc.unique(column).drop_null().to_pylist() if not csv_numbers.is_blank(cell)]
    mark = csv_numbers.decimal_mark(map(_bare, cells)) or mark
    try:
        values = {cell: csv_numbers.number(_bare(cell), mark) for cell in cells}
    except csv_numbers.AmbiguousNumberError as error:
        raise AmbiguousError(str(error)) from error
    return each(column, values, pa.float64()), mark, [cell for cell, value in values.items() if value is None]


def _bare(cell: str) -> str:
    bare = _CURRENCY.sub("", cell)
    return f"-{bare[1:-1]}" if bare[:1] + bare[-1:] == "()" else bare  # as accountants write a loss
