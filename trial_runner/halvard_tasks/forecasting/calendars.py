"""The regular steps that a column of times follows. A time is a datetime64[us], or a number."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from halvard_tasks.forecasting.history import Array

DAY, WEEK = np.timedelta64(1, "D"), np.timedelta64(7, "D")
MONDAY = np.datetime64("1970-01-05", "us")
MONTHLY_RULES = (pd.offsets.MonthEnd(0), pd.offsets.BMonthEnd(0), pd.offsets.BMonthBegin(0))


class Calendar(Protocol):
    @property
    def name(self) -> str:
        """It ends the sentence "There is a value ..."."""

    @property
    def season(self) -> int | None:
        """None if the times do not tell."""

    def periods(self, times: Array) -> Array:
        """Each time as a count of periods, from any origin. NaN where it has no place."""

    def after(self, times: Array, periods: Array) -> Array: ...


@dataclass(frozen=True)
class Even:
    step: Any  # a timedelta64 or a number

    @property
    def name(self) -> str:
        if isinstance(self.step, np.timedelta64):
            return f"every {self.step.item()}".removesuffix(", 0:00:00").replace("every 1 day", "every day")
        return f"at steps of {self.step:.4g}"

    @property
    def season(self) -> int | None:
        if isinstance(self.step, np.timedelta64):
            cycles = (round(cycle / self.step) for cycle in (DAY, WEEK, 365 * DAY))
            return int(next((periods for periods in cycles if periods > 1), 1))
        return round(1 / float(self.step)) if self.step < 1 else None  # as in 1949.083, for February

    def periods(self, times: Array) -> Array:
        return np.asarray((times - times.min()) / self.step)

    def after(self, times: Array, periods: Array) -> Array:
        return np.asarray(times + periods * self.step)


@dataclass(frozen=True)
class Monthly:
    months: int
    rule: Any  # takes the first of a month to the day that stands for it; None keeps each series' own day

    @property
    def name(self) -> str:
        return {1: "every month", 3: "every quarter", 12: "every year"}.get(self.months, f"every {self.months} months")

    @property
    def season(self) -> int:
        return 1 if 12 % self.months else 12 // self.months

    def periods(self, times: Array) -> Array:
        return np.asarray(times.astype("M8[M]").astype(int) / self.months)

    def after(self, times: Array, periods: Array) -> Array:
        month, day = times.astype("M8[M]"), times.astype("M8[D]")
        later = month + periods * self.months
        if self.rule is None:
            days = np.minimum(later + (day - month), later + 1 - DAY)
        else:
            days = (pd.DatetimeIndex(later.astype("M8[us]")) + self.rule).to_numpy()
        return np.asarray(days + (times - day))


@dataclass(frozen=True)
class Timetable:
    """The same times in each week, and none at others: business days, or opening hours."""

    slots: Array  # since Monday began

    @property
    def name(self) -> str:
        return f"at the same {len(self.slots)} times in each week"

    @property
    def season(self) -> int:
        daily = len(np.unique(self.slots % DAY))
        return daily if daily > 1 and len(self.slots) % daily == 0 else len(self.slots)

    def periods(self, times: Array) -> Array:
        weeks, rest = np.divmod(times - MONDAY, WEEK)
        return np.where(np.isin(rest, self.slots), weeks * len(self.slots) + self.slots.searchsorted(rest), np.nan)

    def after(self, times: Array, periods: Array) -> Array:
        weeks, slot = np.divmod(self.periods(times).astype(int) + periods, len(self.slots))
        return np.asarray(MONDAY + weeks * WEEK + self.slots[slot])


def infer(times: Array, follows: Array) -> Calendar:
    """`times` rise within each series, and `follows` marks the differences between them that lie within one."""
    gaps = np.diff(times)[follows]
    # The usual gap is a short one, as rows go missing, but not the shortest, as holidays move them.
    near = np.sort(gaps[gaps <= 1.5 * np.sort(gaps)[len(gaps) // 4]])
    step = near[len(near) // 2]
    if times.dtype.kind != "M":
        share = 1 / max(round(1 / near.mean()), 1)  # a twelfth is written rounded
        return Even(share if step < 1 and np.isclose(share, near.mean(), rtol=0.01) else step)
    months = np.diff(times.astype("M8[M]").astype(int))[follows]
    in_weeks = not step % WEEK and (gaps == step).sum() > max(2, 0.9 * len(gaps))  # such as every fourth
    if months.all() and step >= 28 * DAY and not in_weeks:
        return Monthly(int(np.gcd.reduce(months)), _monthly_rule(times))
    slots, counts = np.unique((times - MONDAY) % WEEK, return_counts=True)
    if len(slots) > 1 and len(slots) * step != WEEK and counts.min() > 1 and np.ptp(times) > WEEK:
        timetable = Timetable(slots)
        if (np.diff(timetable.periods(times))[follows] == 1).mean() > 0.7:
            return timetable
    return Even(step)


def _monthly_rule(times: Array) -> Any:
    days = np.unique(times.astype("M8[D]"))
    firsts = pd.DatetimeIndex(days.astype("M8[M]").astype("M8[us]"))
    shares: dict[Any, float] = {rule: (firsts + rule == days).mean() for rule in MONTHLY_RULES}
    shares = {None: np.bincount(pd.DatetimeIndex(days).day).max() / len(days)} | shares
    return max([MONTHLY_RULES[0], *shares], key=shares.__getitem__)
