"""From a table as it is read to the typed columns that models see, the same in training and in use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from halvard_tasks.contract import TaskError
from halvard_tasks.tables import Schema, find_column, read_table
from halvard_tasks.tables.names import matches
from halvard_trial.csv_file import loose


@dataclass(frozen=True)
class Intake:
    schema: Schema
    synthesis: Any = None  # a fitted FeatureSynthesis, which carries the related tables

    def __call__(self, frame: pd.DataFrame, related: Mapping[str, pd.DataFrame] | None = None) -> pd.DataFrame:
        own = {table.name: table for table in self.synthesis.tables} if self.synthesis else {}
        if unknown := sorted(set(related or ()) - set(own)):
            raise TaskError(f"related: the model was trained with no table called {unknown[0]}; leave it out.")
        if self.synthesis:
            self.synthesis.require_cutoffs(frame)
        newer = [replace(own[name], frame=rows) for name, rows in (related or {}).items()]
        typed: pd.DataFrame = self.schema.conform(widened(frame, self.synthesis, newer))
        return typed


def widened(frame: pd.DataFrame, synthesis: Any, newer: Sequence[Any] = ()) -> pd.DataFrame:
    if synthesis is None:
        return frame
    made = synthesis.transform(frame, newer).set_axis(frame.index)
    wide = pd.concat([frame.drop(columns=made.columns, errors="ignore"), made], axis=1)
    wide.attrs = frame.attrs  # how the file was spelled, which concat forgets
    return wide


def synthesis_for(task: dict[str, Any], target: str, time: str | None, notes: list[str]) -> tuple[Any, set[str]]:
    """Unfitted, or None with no related tables; and the names in `ignore` or `sensitive` that those tables have."""
    if not task.get("related"):
        return None, set()
    from halvard_tasks.features.synthesis import FeatureSynthesis, RelatedTable

    tables, found = [], set[str]()
    hidden = [name for name in [*(task.get("ignore") or []), task.get("sensitive")] if name]
    for index, told in enumerate(task["related"]):
        path, field = Path(told["data"]), f"related[{index}]"
        frame = read_table(path, expected=[told["key"]])
        key = find_column(frame, told["key"], f"{field}.key")
        known_at = find_column(frame, told["time"], f"{field}.time") if told.get("time") else None
        if known_at and not time:
            raise TaskError(f"{field}.time needs a cutoff for each row of the main table; name its column in time.")
        copies = [column for column in frame if _alike(column, target)]
        if copies and (not known_at or _precedes_itself(path, task, frame, known_at, time)):
            frame = frame.drop(columns=copies)
            notes.append(f"{target} is left out of {path.stem}: no time keeps a row's own value from its features.")
        links = [
            child.get("parentKey") or child["key"] for child in task["related"] if child.get("parent") == path.stem
        ]
        needed = {key, known_at, *matches(links, frame).values()}
        unwanted = set[str]()
        for name in hidden:
            if meant := [c for c in [*frame, *copies] if _alike(c, name) or _alike(f"{path.stem}.{c}", name)]:
                found.add(name)
                unwanted |= set(meant) - needed
        frame = frame.drop(columns=[*unwanted], errors="ignore")
        tables.append(RelatedTable(path.stem, frame, key, told.get("parent"), told.get("parentKey"), known_at))
    return FeatureSynthesis(tables, time=time), found


def _alike(one: str, other: str) -> bool:
    return (loose(one) or one) == (loose(other) or other)


def _precedes_itself(path: Path, task: dict[str, Any], frame: pd.DataFrame, known_at: str, time: str | None) -> bool:
    """Whether this is the main table again, with rows that count as known before their own cutoff."""
    return path.samefile(task["data"]) and bool((frame[known_at] < frame[time]).any())
