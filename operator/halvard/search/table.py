"""The history as arrays. A sampler works on a copy, so it can think in another thread while reports arrive."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from halvard.search.dimensions import Array


@dataclass(frozen=True)
class Table:
    """One line per trial."""

    rows: Array  # its setting, as the space encodes it
    losses: Array  # at each rung, or NaN; the last is known only once it has succeeded
    failed: NDArray[np.bool_]
    active: NDArray[np.bool_]  # running, or waiting to run again

    @classmethod
    def empty(cls, parameters: int, rungs: int) -> Self:
        return cls(np.empty((0, parameters)), np.empty((0, rungs)), np.empty(0, bool), np.empty(0, bool))

    def __len__(self) -> int:
        return len(self.rows)

    def resized(self, lines: int) -> Self:
        """A copy. Lines that it gains are to be filled in."""
        arrays = (getattr(self, field.name) for field in fields(self))
        return type(self)(*(np.resize(array, (lines, *array.shape[1:])) for array in arrays))

    def ranked(self) -> NDArray[np.intp]:
        """The lines with a result, best first. Results compare only within a rung, and a higher rung wins."""
        known = ~np.isnan(self.losses)
        lines = np.flatnonzero(known.any(axis=1) & ~self.failed)
        from_top = known[lines, ::-1].argmax(axis=1)
        return lines[np.lexsort((self.losses[lines, -1 - from_top], from_top))]
