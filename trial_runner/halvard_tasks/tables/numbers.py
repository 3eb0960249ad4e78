"""A column of text as numbers, in whichever way they are written."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from halvard_tasks.tables.cells import AmbiguousError, cleaned, each, sample, spread
from halvard_trial import csv_numbers

_CURRENCY = re.compile(r"\s*[$€£¥₹]\s*")
_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_LOSS = re.compile(r"\((.+)\)|(.*\d)-")  # as accountants write it
_USUAL = {
    None: r"^-?\d+$",
    ".": r"^-?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?([eE][-+]?\d+)?$",
    ",": r"^-?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE][-+]?\d+)?$",
}
_CODE = r"^(0\d+|0[xX].*|\d{19,})$"


def marks(column: Any) -> set[str]:
    """The decimal marks that some of its cells show beyond doubt, if it holds numbers."""
    cells = sample(column, 30)
    return {mark} if all(map(is_number, cells)) and (mark := _shown(cells)) else set()


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell)) or value(cell, ".") is not None


def value(cell: str, mark: str | None) -> float | None:
    return csv_numbers.number(_bare(cell), mark)


def are_codes(column: Any) -> bool:
    """Whether it has digits that a number would not keep, as 007 has."""
    cells = sample(column, 30)
    if not all(cell.isdigit() or cell[:2].lower() == "0x" for cell in cells):
        return False
    length = pc.binary_length(column)
    suspects = pc.greater(length, pc.if_else(pc.starts_with(column, "0"), 1, 18))
    return bool(pc.any(pc.match_substring_regex(column.filter(suspects), _CODE)).as_py())


def read(column: Any, mark: str | None) -> tuple[Any, str | None, list[str]]:
    """The numbers, their decimal mark, and the cells that are none. `mark` settles what the column does not."""
    cells = spread(column, 100)
    shown = _shown(cells)
    with suppress(pa.ArrowInvalid):  # a cast that fails often is slow, so it is tried only where it should work
        if all(cell.removeprefix("-").isdigit() for cell in cells):
            return column.cast(pa.int64()), None, []
        if (shown or mark) == "." and all(re.fullmatch(r"[-+\d.eE]+", cell) for cell in cells):
            return column.cast(pa.float64()), ".", []
        if shown == "," and all(re.fullmatch(r"[-+\d,eE]+", cell) for cell in cells):
            return _swapped(column).cast(pa.float64()), ",", []

    column = cleaned(column)
    is_usual = pc.match_substring_regex(column, _USUAL[shown])
    usual = pc.replace_substring(pc.if_else(is_usual, column, None), "." if shown == "," else ",", "")
    odd = pc.unique(column.filter(pc.invert(is_usual))).to_pylist()
    odd = [cell for cell in odd if not csv_numbers.is_blank(cell)]
    mark = shown or _shown(odd) or mark
    try:
        values = {cell: value(cell, mark) for cell in odd}
    except csv_numbers.AmbiguousNumberError as error:
        raise AmbiguousError(str(error)) from error
    numbers = pc.coalesce(pc.replace_substring(usual, ",", ".").cast(pa.float64()), each(column, values, pa.float64()))
    return numbers, mark, [cell for cell, number in values.items() if number is None]


def _shown(cells: list[str]) -> str | None:
    if all(map(_PLAIN.fullmatch, cells)):  # as most are, and then the first that shows a point will do
        return next((mark for cell in cells if "." in cell and (mark := csv_numbers.decimal_mark([cell]))), None)
    return csv_numbers.decimal_mark(map(_bare, cells))


def _swapped(column: Any) -> Any:
    """With a point for each comma and a comma for each point, changed in the bytes since that is quicker."""
    chunks = []
    for chunk in column.chunks if isinstance(column, pa.ChunkedArray) else [column]:
        *layout, letters = chunk.buffers()
        swapped = pa.py_buffer(letters.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), [*layout, swapped], offset=chunk.offset))
    return pa.chunked_array(chunks, column.type)


def _bare(cell: str) -> str:
    loss = _LOSS.fullmatch(bare := _CURRENCY.sub("", cell.strip()))
    return f"-{loss[1] or loss[2]}" if loss else bare
