"""Opens a CSV file as people save it: in any usual encoding, with any usual separator, perhaps under a title."""

from __future__ import annotations

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows that are not empty
_DECLARATION = re.compile(r'\s*"?sep=(.)"?[,;\t]*[\r\n]', re.I)


class TableError(ValueError):
    """Says what is wrong and how to mend it, but not in which file."""


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """Every row has a cell for each column, without the spaces around it. Names may be empty, or repeated."""

    columns: list[str]
    rows: list[Row]
    separator: str = ","


def loose(name: str) -> str:
    """A name without its letter case, accents and punctuation: `Val. Précision (%)` is `val_precision`."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return re.sub(r"[\W_]+", "_", "".join(letters).casefold()).strip("_")


def decode(content: bytes) -> str:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise TableError("is a workbook or an archive; save the sheet as CSV, or unpack it")
    try:
        text = content.decode(json.detect_encoding(content))  # it tells UTF-8, -16 and -32 apart in any text
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    if "\0" in text:
        raise TableError("is not text; save it as CSV in UTF-8")
    return text


def parse(text: str, is_expected: Callable[[str], bool]) -> Table:
    """The header is the row with the most expected names, and that also settles the separator."""
    candidates = [(row, mark) for mark in separators(text) for row in top(text, mark)]
    if not candidates:
        raise TableError("has no header; its first row must name the columns, with every quote closed")
    header, separator = max(candidates, key=lambda found: _likeness(found[0].cells, is_expected))
    return Table(header.cells, below(header, text, separator), separator)


def separators(text: str) -> str:
    """Those that it may have."""
    return declared[1] if (declared := _DECLARATION.match(text)) else SEPARATORS


def below(header: Row, text: str, separator: str) -> list[Row]:
    width, rows = len(header.cells), []
    for line, cells in _rows(text, separator):
        if line <= header.line or cells == header.cells:  # files that were joined repeat it
            continue
        if any(cells[width:]):
            remedy = f"put quotes around any that hold {separator!r}"
            raise TableError(f"line {line} has {len(cells)} cells and the header {width}; {remedy}")
        rows.append(Row(line, cells[:width] + [""] * (width - len(cells))))
    return rows


def _likeness(cells: list[str], is_expected: Callable[[str], bool]) -> tuple[int, int]:
    return sum(map(is_expected, cells)), sum(cell[:1].isalpha() for cell in cells)


def top(text: str, separator: str) -> Iterator[Row]:
    with suppress(TableError):  # quotes make no sense with the wrong separator
        yield from islice(_rows(text, separator), HEADER_WITHIN)


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            if any(cells := [cell.strip() for cell in record]):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"line {line}: {error}; close each quote, and double those inside a cell") from error
