"""From a file to columns. Those of a CSV file or a sheet are all text, so that nothing is lost before it is judged."""

from __future__ import annotations

import io
from collections.abc import Collection, Sequence
from datetime import date
from functools import reduce
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from halvard_trial import csv_file
from halvard_trial.csv_file import Row, TableError, loose

TOP = 1 << 20  # characters in which to find the header


class Cells(NamedTuple):
    names: list[str]
    columns: list[Any]
    mark: str | None  # the decimal mark that goes without saying in such a file


def read(path: Path, expected: Collection[str]) -> Cells:
    """Goes by the content, since a name may mislead. `expected` are loose names."""
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return _parquet(path)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return _workbook(path, expected)
    return _csv(path, expected)


def _parquet(path: Path) -> Cells:
    from pyarrow.parquet import ParquetFile

    table = ParquetFile(path).read()
    kept = [place for place, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
    return Cells([table.column_names[place] for place in kept], [table.column(place) for place in kept], ".")


def _workbook(path: Path, expected: Collection[str]) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        grids = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    except CalamineError as error:
        raise TableError(f"cannot be opened as a workbook ({error}); unpack or unlock it, or save it as CSV") from error
    sheets = {name: rows for name, grid in grids.items() if (rows := _sheet(grid))}
    if not sheets:
        raise TableError("is empty")
    headers = {name: _header(rows[: csv_file.HEADER_WITHIN], expected) for name, rows in sheets.items()}
    fits = {name: (_known(header, expected), len(header.cells) > 1) for name, header in headers.items()}
    best = [name for name in sheets if fits[name] == max(fits.values())]
    if len(best) > 1 and (fits[best[0]][0] or not expected):
        raise TableError(f"has such a table on each of the sheets {', '.join(best)}; save the one to use on its own")
    name = max(best, key=lambda name: len(sheets[name]))
    header = headers[name]
    return _tidy(header.cells, _columns([row for row in sheets[name] if row.line > header.line], header), ".")


def _sheet(grid: Sequence[Sequence[object]]) -> list[Row]:
    return [Row(line, cells) for line, values in enumerate(grid, 1) if any(cells := [*map(_written, values)])]


def _written(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value.isoformat() if isinstance(value, date) else str(value).strip()


def _csv(path: Path, expected: Collection[str]) -> Cells:
    with pa.input_stream(str(path)) as stream:  # which unpacks a .gz
        text = csv_file.decode(stream.read())
    top = text[:TOP]
    header, separator = _layout(top, expected)
    mark = None if separator == ";" else "."
    # pyarrow would take the rest of the file into a quote that is never closed, and knows no quote after a space.
    if not ('"' in text and (text.count('"') % 2 or f'{separator} "' in top)):
        start = len("".join(islice(io.StringIO(top, newline=""), header.line - 1)).encode())
        content = text.encode()
        del text
        try:
            return _tidy(header.cells, _bulk(pa.py_buffer(content)[start:], separator, len(header.cells)), mark)
        except pa.ArrowInvalid:  # rows of other lengths, which the slow reader pads or points to
            text = content.decode()
    return _tidy(header.cells, _columns(csv_file.below(header, text, separator), header), mark)


def _layout(top: str, expected: Collection[str]) -> tuple[Row, str]:
    found = []
    for separator in csv_file.separators(top):
        if rows := list(csv_file.top(top, separator)):
            header = _header(rows, expected)
            alike = sum(len(row.cells) == len(header.cells) > 1 for row in rows if row.line >= header.line)
            found.append(((_known(header, expected), alike, len(header.cells)), header, separator))
    if not found:
        raise TableError("has no header; its first row must name the columns, with every quote closed")
    return max(found, key=lambda layout: layout[0])[1:]


def _header(rows: Sequence[Row], expected: Collection[str]) -> Row:
    """The first row with the most expected names that is no title, which would fill few of the cells."""
    filled = [sum(map(bool, row.cells)) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    return max(zip(rows, filled, strict=True), key=lambda at: (_known(at[0], expected), 2 * at[1] > usual))[0]


def _known(row: Row, expected: Collection[str]) -> int:
    return len({loose(cell) for cell in row.cells if cell}.intersection(expected))


def _bulk(content: Any, separator: str, width: int) -> list[Any]:
    names = [str(place) for place in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(column_names=names, block_size=8 << 20),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True, check_utf8=False
        ),
    )
    return list(table.slice(1).columns)


def _columns(rows: Sequence[Row], header: Row) -> list[Any]:
    columns = zip_longest(header.cells, *(row.cells for row in rows))
    return [pa.chunked_array([[cell or None for cell in column[1:]]], pa.string()) for column in columns]


def _tidy(names: list[str], columns: list[Any], mark: str | None) -> Cells:
    """Without empty rows, the header again where files were joined, and columns with neither name nor cells."""
    kept = [at for at, column in enumerate(columns) if names[at] or column.null_count < len(column)]
    names, columns = [names[at] for at in kept], [columns[at] for at in kept]
    if columns and pc.any(_idle(names[:1], columns[:1])).as_py():
        wanted = pc.invert(_idle(names, columns))
        columns = [column.filter(wanted) for column in columns]
    return Cells(names, columns, mark)


def _idle(names: list[str], columns: list[Any]) -> Any:
    cells = [pc.utf8_trim(column.fill_null(""), " \t\xa0\ufeff") for column in columns]
    empty = reduce(pc.and_, (pc.equal(column, "") for column in cells))
    return pc.or_(empty, reduce(pc.and_, map(pc.equal, cells, names)))
