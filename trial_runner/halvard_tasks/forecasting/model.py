"""The saved forecaster."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halvard_tasks.forecasting.history import History
from halvard_tasks.forecasting.members import Member
from halvard_tasks.forecasting.panel import Panel


@dataclass(frozen=True)
class Forecaster:
    panel: Panel
    season: int
    horizon: int
    longest: int  # the most periods of a series that are used
    members: list[tuple[Member, float]]  # with their weights

    def answer(self, data: Path | None) -> Any:
        """From the end of the training data, or of the newer history in that file."""
        known = self.panel
        return self._forecast(known.continued(Panel.read(data, known.columns, known.calendar)) if data else known)

    def _forecast(self, panel: Panel) -> Any:
        history = History(panel.matrix(self.longest), self.season)
        ahead = sum(weight * member.forecast(history) for member, weight in self.members)
        ahead = np.where((history.least == history.most)[:, None], history.most[:, None], ahead)  # without rounding
        ends = panel.ends.iloc[np.arange(history.count).repeat(self.horizon)]
        times = panel.calendar.after(ends["time"].to_numpy(), np.tile(np.arange(self.horizon) + 1, history.count))
        answer = pd.DataFrame({"series": ends["series"].to_numpy(), "time": times, "target": ahead.ravel()})
        return answer[[*panel.columns]].rename(columns=panel.columns | {"target": "forecast"})
