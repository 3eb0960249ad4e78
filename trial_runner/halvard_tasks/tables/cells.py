"""What the readers of numbers and of dates share. A column is a pyarrow array of text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from halvard_trial.csv_numbers import is_blank


class AmbiguousError(ValueError):
    """Cells could be read in two ways, and nothing says which."""


def cleaned(column: Any) -> Any:
    """Without the spaces around its cells, and with nulls where nothing else is left."""
    trimmed = pc.utf8_trim_whitespace(column)
    return pc.if_else(empty, None, trimmed) if pc.any(empty := pc.equal(trimmed, "")).as_py() else trimmed


def sample(column: Any, size: int = 100) -> list[str]:
    """Different cells from all over the column, none of them blank."""
    return [cell for cell in map(str.strip, spread(column, size)) if not is_blank(cell)]


def each(column: Any, values: Mapping[str, Any], kind: Any) -> Any:
    """Each cell's value, or null if it has none."""
    return pa.array(list(values.values()), kind).take(pc.index_in(column, pa.array(list(values), column.type)))


def spread(column: Any, size: int) -> list[str]:
    """Different cells from all over the column, as they are written."""
    present = column.drop_null() if 2 * column.null_count > len(column) else column
    places = np.linspace(0, len(present) - 1, min(size, len(present))).astype(int)
    # A cell at a time is slow, but `take` would first join the chunks of a long column.
    cells = (
        [present[at].as_py() for at in places.tolist()] if len(present) > 20_000 else present.take(places).to_pylist()
    )
    return list(dict.fromkeys(filter(None, cells)))
