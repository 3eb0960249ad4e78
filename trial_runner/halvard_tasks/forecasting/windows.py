"""What a model that all series share learns from: windows of the past, less their level, in units of MASE."""

from __future__ import annotations

from typing import Any

import numpy as np

from halvard_tasks.forecasting.history import Array, History

MOST_LAGS = 400
MOST_CELLS = 2_000_000


class Windows:
    def __init__(self, history: History, horizon: int, params: dict[str, Any]) -> None:
        self.history, self.horizon, self.adjusts = history, horizon, params["adjust"]
        self.cycle = history.season if history.season > 1 else max(horizon, 4)
        self.lags = int(np.clip(np.ceil(params["window"] * self.cycle), 2, MOST_LAGS))
        self.values = (history.adjusted if self.adjusts else history.filled) / history.scale[:, None]

    def examples(self, most: int, random: np.random.Generator) -> tuple[Array, Array, Array]:
        """The lags, their context, and what followed (NaN where unknown). Series count alike, as they do in MASE."""
        history = self.history
        count = min(most, MOST_CELLS // (self.lags + self.horizon), 2 * history.lengths.sum())
        rows = random.integers(history.count, size=count)
        origins = history.starts[rows] + random.integers(
            np.minimum(self.cycle, history.lengths[rows] // 2), history.lengths[rows]
        )
        origins = np.maximum(origins, history.starts[rows] + 1)
        lags, context, level = self._before(rows, origins)
        times = origins[:, None] + np.arange(self.horizon)
        cells = rows[:, None], np.minimum(times, history.width - 1)
        known = (times < history.width) & history.seen[cells]
        return lags, context, np.where(known, self.values[cells] - level, np.nan).astype(np.float32)

    def latest(self) -> tuple[Array, Array]:
        return self._before(*self._ends())[:2]

    def forecast(self, guess: Array) -> Array:
        """From a model's answer for the latest windows."""
        ahead = (guess + self._before(*self._ends())[2]) * self.history.scale[:, None]
        return self.history.pattern.restore(ahead, self.history.width) if self.adjusts else np.asarray(ahead)

    def _ends(self) -> tuple[Array, Array]:
        return np.arange(self.history.count), np.full(self.history.count, self.history.width)

    def _before(self, rows: Array, origins: Array) -> tuple[Array, Array, Array]:
        starts = self.history.starts[rows]
        sums = np.cumsum(np.pad(self.values, [(0, 0), (1, 0)]), 1)
        moves = np.cumsum(abs(np.diff(self.values, prepend=self.values[:, :1])), 1)

        def average(first: Array, end: Array) -> Array:
            first = np.maximum(first, starts)
            end = np.maximum(end, first + 1)
            return np.asarray((sums[rows, end] - sums[rows, first]) / (end - first))

        level, lengths = average(origins - 3, origins), origins - starts
        recent = average(origins - self.cycle, origins)
        # A short window cannot show the long run, so that is summed up beside it.
        context = [
            (recent - average(starts, np.minimum(starts + self.cycle, origins))) * self.cycle / lengths,
            recent - average(origins - 2 * self.cycle, origins - self.cycle),
            recent - level,
            average(origins - 3 * self.cycle, origins) - level,
            average(starts, origins) - level,
            (moves[rows, origins - 1] - moves[rows, starts]) / lengths,
        ]
        times = np.maximum(origins[:, None] + np.arange(-self.lags, 0), starts[:, None])
        lags = self.values[rows[:, None], times] - level[:, None]
        return lags.astype(np.float32), np.stack(context, 1, dtype=np.float32), level[:, None]
