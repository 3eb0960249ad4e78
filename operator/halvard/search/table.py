"""The history as arrays. A sampler works on a copy, so it can think in another thread while reports arrive."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from halvard.search import pareto
from halvard.search.dimensions import Array

Heeds = Literal["all", "low", "last"]  # the rungs by which a setting is chosen


@dataclass(frozen=True)
class Table:
    """One line per trial, in the order of their creation."""

    rows: Array  # its setting, as the space encodes it
    losses: Array  # by rung and objective, or NaN; those at the last rung are known only once it has succeeded
    excesses: Array  # its latest for each limit, or NaN
    paces: Array  # seconds for each unit of the resource, or NaN
    targets: NDArray[np.intp]  # the rung that it is sure to reach, if it is active
    failed: NDArray[np.bool_]
    active: NDArray[np.bool_]  # running, or waiting to run again

    @classmethod
    def empty(cls, parameters: int, rungs: int, objectives: int, limits: int) -> Self:
        numbers = (np.empty((0, *shape)) for shape in ((parameters,), (rungs, objectives), (limits,), ()))
        arrays: list[Any] = [*numbers, np.empty(0, np.intp), np.empty(0, bool), np.empty(0, bool)]
        return cls(*arrays)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, lines: slice | pareto.Lines) -> Self:
        """A copy of these lines."""
        return type(self)(*(getattr(self, field.name)[lines].copy() for field in fields(self)))

    def padded(self, lines: int) -> Self:
        arrays = (getattr(self, field.name) for field in fields(self))
        return type(self)(*(np.concatenate([a, np.zeros((lines, *a.shape[1:]), a.dtype)]) for a in arrays))

    @property
    def known(self) -> NDArray[np.bool_]:
        """By line and rung, whether there is a result."""
        return ~np.isnan(self.losses[:, :, 0]) & ~self.failed[:, None]

    @property
    def violations(self) -> Array:
        return np.asarray(np.nansum(self.excesses.clip(0), axis=1))

    def ranked(self) -> pareto.Lines:
        """The lines with a result, best first on the first objective.

        Keeping to the limits comes first. Results compare only within a rung, and a higher rung wins.
        """
        known = self.known
        lines = np.flatnonzero(known.any(axis=1))
        from_top = known[lines, ::-1].argmax(axis=1)
        return lines[np.lexsort((self.losses[lines, -1 - from_top, 0], from_top, self.violations[lines]))]

    def scalarised(self, rng: np.random.Generator) -> Self:
        """With one objective: a random mix of them, which differs for each trial and so sweeps the front (ParEGO)."""
        if self.losses.shape[2] == 1 or not len(self):
            return self
        # fmin and fmax skip NaN. An objective that is given only at the end has no say at the rungs before.
        low = np.fmin.reduce(self.losses, initial=np.nan)
        # The scale is the middling result's, as one run that blew up would otherwise silence its objective.
        middle = np.take_along_axis(
            np.sort(self.losses, axis=0), (~np.isnan(self.losses)).sum(axis=0)[None] // 2, axis=0
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            scale = np.where(middle > low, 2 * (middle - low), np.fmax.reduce(self.losses, initial=np.nan) - low)
            normalised = np.nan_to_num((self.losses - low) / scale)
        mixed = pareto.chebyshev(normalised, rng.dirichlet(np.ones(self.losses.shape[2])))
        return replace(self, losses=np.where(self.known, mixed, np.nan)[:, :, None])
