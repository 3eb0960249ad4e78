"""From a file to a data frame, with numbers as numbers and dates as dates."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from halvard_tasks.contract import TaskError
from halvard_tasks.tables import dates, formats, numbers
from halvard_tasks.tables.cells import AmbiguousError, cleaned, sample
from halvard_tasks.tables.margins import without_margins
from halvard_tasks.tables.names import distinct, matches
from halvard_trial.csv_file import TableError, loose

if TYPE_CHECKING:
    from halvard_tasks.tables.schema import Schema


def read_table(path: Path | str, expected: Iterable[str] = (), schema: Schema | None = None) -> Any:
    """`expected` names help to find the header. With `schema`, its columns are read as they were in training.

    In the frame's `attrs`, `spellings` has each column's decimal mark or order of day and month. `doubts` has why a
    column that could be read in two ways was left as text; for one that is expected, that is an error. `notes` tells
    of rows that were left out, which none are with `schema`. `percents` names the columns with percent signs.
    """
    expected = [name for name in expected if name]
    cells = _cells(Path(path), {loose(name) for name in [*expected, *(schema.kinds if schema else ())]})
    columns = dict(zip(distinct(cells.names), cells.columns, strict=True))
    mark = cells.mark
    del cells  # so that each column's text is freed once it is read
    columns, notes = (columns, []) if schema else without_margins(columns)
    trained = {column: name for name, column in matches(schema.kinds if schema else (), columns).items()}
    shown = set().union(*(numbers.marks(column) for column in columns.values() if _is_text(column)))
    spellings, doubts, percents = dict[str, str](), dict[str, str](), list[str]()
    for name, column in columns.items():
        if not _is_text(column):
            columns[name] = _plain(column)
        elif schema and name in trained and not schema.is_typed(trained[name]):
            columns[name] = cleaned(column)
        else:
            usual = schema.spellings.get(trained[name]) if schema and name in trained else None
            # What this file shows comes first, as it may have been saved elsewhere than the one for training.
            likely = min(shown) if len(shown) == 1 else usual if usual in (".", ",") else None
            try:
                columns[name], spelling = typed(column, likely or _unspoken(column, mark), usual)
                spellings |= {name: spelling} if spelling else {}
                if pa.types.is_floating(columns[name].type) and any("%" in cell for cell in sample(column, 5)):
                    percents.append(name)
            except AmbiguousError as error:
                columns[name], doubts[name] = cleaned(column), f"In the column {name!r} of {Path(path).name}, {error}"
    needed = [*matches(expected, columns).values(), *trained]
    if doubt := next((doubts[name] for name in needed if name in doubts), None):
        raise TaskError(f"{doubt}.")
    frame = pd.DataFrame({name: columns.pop(name).to_pandas() for name in list(columns)}, copy=False)
    frame.attrs = {"spellings": spellings, "doubts": doubts, "notes": notes, "percents": percents}
    return frame


def typed(column: Any, mark: str | None, order: str | None) -> tuple[Any, str | None]:
    """Numbers or dates and their spelling, if every cell is one or is blank. In text, NA is a word like any other."""
    cells = sample(column, 30) or sample(pc.unique(column), 1000)
    if cells and all(map(numbers.is_number, cells)) and not numbers.are_codes(column):
        values, spelling, strays = numbers.read(column, mark)
    elif cells and all(map(dates.is_date, cells)):
        values, spelling, strays = dates.read(cleaned(column), order)
    else:
        return cleaned(column), None
    return (cleaned(column), None) if strays else (_plain(values), spelling)


def _unspoken(column: Any, mark: str | None) -> str | None:
    """1.024 is a fraction wherever commas part the cells, but that does not make 1,024 a whole number."""
    return None if any("," in cell for cell in sample(column, 30)) else mark


def _cells(path: Path, expected: set[str]) -> formats.Cells:
    try:
        cells = formats.read(path, expected)
    except TableError as error:
        raise TaskError(f"{path} {error}.") from error
    except (OSError, pa.ArrowException) as error:
        raise TaskError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error
    if not (cells.columns and len(cells.columns[0])):
        raise TaskError(f"{path} has no rows below its header.")
    return cells


def _is_text(column: Any) -> bool:
    return bool(column.type in (pa.string(), pa.large_string()))


def _plain(column: Any) -> Any:
    """In a type that numpy has, and without infinities."""
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(dates.STAMP, safe=False)
    if pa.types.is_duration(kind):
        return pa.array(column.to_pandas().dt.total_seconds())
    if pa.types.is_decimal(kind) or kind == pa.float16():
        return column.cast(pa.float64())
    if pa.types.is_floating(kind) and pc.any(infinite := pc.is_inf(column)).as_py():
        return pc.if_else(infinite, None, column)
    if pa.types.is_time(kind) or "binary" in str(kind).partition("<")[0]:
        try:
            return column.cast(pa.string())
        except pa.ArrowException:  # bytes that are no text, such as a UUID's
            return pa.array([cell.hex() if cell else None for cell in column.to_pylist()], pa.string())
    return column
