"""The names of columns, as they are saved and as people then type them."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence
from typing import Any

from halvard_tasks.contract import TaskError
from halvard_trial.csv_file import loose

LISTED = 20


def find_column(frame: Any, name: str, field: str) -> str:
    """The column that `name` means. `field` is where the user gave that name."""
    columns = [str(column) for column in frame.columns]
    if found := matches([name], columns).get(name):
        return found
    close = difflib.get_close_matches(name, columns, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    raise TaskError(f"{field}: there is no column {name!r}.{guess} The columns are {listed(columns)}.")


def matches(names: Iterable[str], columns: Iterable[str]) -> dict[str, str]:
    """For each name its own column, or else the only other one that differs in case, spaces or punctuation."""
    wanted, present = set(names), set(columns)
    found = {name: name for name in wanted & present}
    if lacking := wanted - present:
        spare: dict[str, list[str]] = {}
        for column in present - wanted:
            spare.setdefault(loose(column), []).append(column)
        for name in lacking:
            if (key := loose(name)) and len(spare.get(key, [])) == 1:
                found[name] = spare[key][0]
    return found


def distinct(names: Sequence[str]) -> list[str]:
    """A name for each column: an empty one is `column_3` by its place, and a repeated one is `age_2`."""
    taken, result = set(names), dict[str, None]()
    for place, name in enumerate(names, 1):
        stem = new = name or f"column_{place}"
        count = 1
        while new in result or (new != name and new in taken):
            count += 1
            new = f"{stem}_{count}"
        result[new] = None
    return list(result)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - LISTED} more" if len(names) > LISTED else ""
    return ", ".join(map(repr, names[:LISTED])) + more
