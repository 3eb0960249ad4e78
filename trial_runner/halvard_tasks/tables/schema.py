"""The columns of the training data, and how any later table is brought into the same form."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from halvard_tasks.contract import TaskError
from halvard_tasks.tables import dates, numbers
from halvard_tasks.tables.categories import Categories
from halvard_tasks.tables.cells import AmbiguousError, cleaned
from halvard_tasks.tables.kinds import Kind as Kind
from halvard_tasks.tables.kinds import judge
from halvard_tasks.tables.names import listed, matches
from halvard_tasks.tables.percents import Size, require_same_unit
from halvard_trial.csv_numbers import is_blank

LEFT_OUT = {"identifier": "Left out as identifiers", "constant": "Left out as constant or empty"}


@dataclass
class Schema:
    kinds: dict[str, Kind]
    notes: list[str] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)  # a decimal mark, or an order of day and month
    categories: dict[str, Categories] = field(default_factory=dict)
    untidy: set[str] = field(default_factory=set)  # numbers or dates that had words among them in training too
    sizes: dict[str, Size] | None = None  # of the numbers, if they came from a file

    @classmethod
    def infer(cls, frame: Any) -> Schema:
        attrs = frame.attrs
        columns = {str(name): column for name, column in _bare(frame).items()}
        if doubt := next((doubt for name, doubt in attrs.get("doubts", {}).items() if name in columns), None):
            raise TaskError(f"{doubt}, or leave it out with ignore.")
        columns = {name: column.infer_objects() for name, column in columns.items()}
        kinds = {name: judge(name, column) for name, column in columns.items()}
        if set(kinds.values()) <= set(LEFT_OUT):  # then a count is all that there is to go by
            counts = [name for name in kinds if kinds[name] == "identifier" and columns[name].dtype.kind in "iuf"]
            kinds.update(dict.fromkeys(counts, "number"))
        schema = cls(kinds, list(attrs.get("notes", [])), dict(attrs.get("spellings", {})))
        for name, column in columns.items():
            schema._learn(name, column)
        if (percents := attrs.get("percents")) is not None:
            plain = (name for name in kinds if kinds[name] == "number" and columns[name].dtype.kind in "iuf")
            schema.sizes = {name: Size.of(columns[name], name in percents) for name in plain}
        for kind, words in LEFT_OUT.items():
            if names := [name for name in kinds if kinds[name] == kind]:
                schema.notes.append(f"{words}: {listed(names)}.")
        return schema

    def is_typed(self, name: str) -> bool:
        """Whether a file's text in this column is to be read as numbers or dates."""
        return self.kinds[name] in ("number", "date") or (name in self.categories and self.categories[name].numeric)

    def _learn(self, name: str, column: Any) -> None:
        kind = self.kinds[name]
        if kind == "category":
            self.categories[name] = Categories(column, self.spellings.get(name, "."))
        elif kind in ("number", "date") and column.dtype.kind not in "iufmM":
            _, spelling, strays = self._read(name, column)
            self.spellings |= {name: spelling} if spelling else {}
            if strays:
                self.untidy.add(name)
                self.notes.append(f"{name!r} holds {kind}s, so these count as missing: {listed(strays[:5])}.")

    @np.errstate(over="ignore")  # what float32 cannot hold is missing, as infinity is
    def conform(self, frame: Any) -> Any:
        """The kept columns in their order and types, with the frame's index. Its other columns are passed over."""
        kept = [name for name, kind in self.kinds.items() if kind not in LEFT_OUT]
        percents = frame.attrs.get("percents")
        frame, present = _bare(frame), [str(name) for name in frame.columns.tolist()]
        found = matches(kept, present)
        if lacking := [name for name in kept if name not in found]:
            raise TaskError(
                f"The data lacks columns that the model needs: {listed(lacking)}. It has {listed(present)}."
            )
        places = {name: place for place, name in enumerate(present)}
        if len(places) < len(present) and (twice := [name for name in kept if present.count(found[name]) > 1]):
            raise TaskError(f"The data has more than one column called {listed(twice)}; keep one of each.")
        # Columns that are numbers already go as one block, which is most of the work for a wide table.
        numeric = [isinstance(kind, np.dtype) and kind.kind in "iufb" for kind in frame.dtypes.tolist()]
        ready = [name for name in kept if self.kinds[name] == "number" and numeric[places[found[name]]]]
        if self.sizes and percents is not None:
            for name in ready:
                if (size := self.sizes.get(name)) and size.has_sign != (found[name] in percents):
                    require_same_unit(name, size, Size.of(frame.iloc[:, places[found[name]]], not size.has_sign))
        block = _float32(frame.take([places[found[name]] for name in ready], axis=1).to_numpy(np.float32, copy=True))
        if len(ready) == len(kept):
            return pd.DataFrame(block, index=frame.index, columns=kept, copy=False)
        columns = dict(zip(ready, block.T, strict=True))
        for name in kept:
            if name not in columns:
                columns[name] = self._convert(name, frame.iloc[:, places[found[name]]])
        return pd.DataFrame({name: columns[name] for name in kept}, index=frame.index, copy=False)

    def _convert(self, name: str, column: Any) -> Any:
        kind = self.kinds[name]
        if kind == "category":
            return self.categories[name].of(column)
        if kind == "series":
            return np.fromiter((_series(name, cell) for cell in column), object, len(column))
        if kind in ("text", "sequence"):
            return column.astype(str).where(column.notna(), "").array
        if kind == "date" and column.dtype.kind == "M":
            return column.to_numpy("datetime64[us]")
        if kind == "number" and column.dtype.kind in "iufbm":
            plain = column.dt.total_seconds() if column.dtype.kind == "m" else column
            return _float32(plain.to_numpy(np.float32, na_value=np.nan, copy=True))
        values, _, strays = self._read(name, column)
        if strays and name not in self.untidy:
            raise TaskError(f"The column {name!r} must hold {kind}s, as it did in training, but has {strays[0]!r}.")
        array = values.to_numpy(zero_copy_only=False)
        return _float32(array.astype(np.float32)) if kind == "number" else array

    def _read(self, name: str, column: Any) -> tuple[Any, str | None, list[str]]:
        text = cleaned(pa.array(column.astype("string"), pa.string()))
        try:
            if self.kinds[name] == "date":
                return dates.read(text, self.spellings.get(name))
            return numbers.read(text, self.spellings.get(name, "."))
        except AmbiguousError as error:
            raise TaskError(f"In the column {name!r}, {error}.") from error


def _bare(frame: Any) -> Any:
    """Without its attrs, which pandas would copy for every column that is looked at."""
    return pd.DataFrame(frame, copy=False) if frame.attrs else frame


def _float32(values: Any) -> Any:
    values[np.isinf(values)] = np.nan
    return values


def _series(name: str, cell: Any) -> Any:
    if isinstance(cell, str):
        cell = [] if is_blank(cell) else re.findall(r"[^\s,;|\[\]]+", cell)
    try:
        return np.array([] if pd.isna(cell) is True else cell, dtype=float).ravel()
    except (TypeError, ValueError) as error:
        raise TaskError(f"The column {name!r} must hold lists of numbers, as it did in training: {error}.") from error
