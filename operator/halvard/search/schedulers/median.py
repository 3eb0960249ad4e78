"""The median rule (Golovin 2017): stop a trial whose best so far is worse than the median of others' running means."""

import itertools
import statistics
from bisect import bisect_right
from functools import cached_property

import numpy as np

from halvard.api.base import Number
from halvard.api.spec import Fidelity
from halvard.search.record import CURVE_POINTS, Record
from halvard.search.schedulers import ladder
from halvard.search.schedulers.base import Scheduler

FEWEST_RIVALS = 5
MOST_RIVALS = 50  # the latest, so that a verdict's cost has a ceiling


class Median(Scheduler):
    @staticmethod
    def ladder(fidelity: Fidelity) -> list[Number]:
        return ladder.up_from_min(fidelity)

    @cached_property
    def checks(self) -> list[Number]:
        return sorted({round(step) for step in np.linspace(self.levels[0], self.levels[-1], CURVE_POINTS)})[:-1]

    def objection(self, trial: Record, check: Number) -> str | None:
        step, sign = trial.curve.steps[-1], self.history.goals.signs[0]
        curves = (other.curve for other in reversed(self.history.records.values()) if other is not trial)
        rivals = (curve for curve in curves if curve.steps and curve.steps[0] <= step <= curve.steps[-1])
        means = [
            statistics.fmean(curve.values[: bisect_right(curve.steps, step)])
            for curve in itertools.islice(rivals, MOST_RIVALS)
        ]
        if len(means) < FEWEST_RIVALS or min(sign * value for value in trial.curve.values) <= sign * statistics.median(
            means
        ):
            return None
        return f"its best is worse than {statistics.median(means):.6g}, the median of {len(means)} other trials"
