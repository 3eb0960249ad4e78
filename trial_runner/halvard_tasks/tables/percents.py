"""97% is read as 0.97, so a file that writes it as 97 would be out by a hundred times."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from halvard_tasks.contract import TaskError

SAMPLE = 1000


class Size(NamedTuple):
    has_sign: bool
    value: float  # the largest with a percent sign, or else a typical one

    @classmethod
    def of(cls, column: Any, has_sign: bool) -> Size:
        values = np.abs(column.array[:SAMPLE].to_numpy(float, na_value=np.nan))
        values = values[values > 0]
        return cls(has_sign, float((np.max if has_sign else np.median)(values)) if len(values) else 0)


def require_same_unit(name: str, trained: Size, later: Size) -> None:
    """One of the two has percent signs. The other may hold fractions, as a workbook does."""
    signed, bare = (trained, later) if trained.has_sign else (later, trained)
    if bare.value > 2 * max(1, signed.value):
        how = "had percent signs in training. Add them" if trained.has_sign else "had none in training. Remove them"
        has = "no percent signs" if trained.has_sign else "percent signs"
        raise TaskError(f"The column {name!r} has {has}, but {how}, as 97% is read as 0.97.")
