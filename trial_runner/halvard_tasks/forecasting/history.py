"""All that a model may know at an origin. Scales and seasons are derived here, so none can see beyond it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def mean(values: Array, where: Array, axis: int = 1) -> Array:
    """0 where there is nothing to average."""
    return np.asarray(np.where(where, values, 0).sum(axis) / np.maximum(where.sum(axis), 1))


def slope(values: Array, where: Array) -> Array:
    times = np.arange(values.shape[1])
    centred = times - mean(times, where)[:, None]
    rises = values - mean(values, where)[:, None]
    return np.asarray(mean(centred * rises, where) / np.maximum(mean(centred**2, where), 1e-9))


@dataclass(frozen=True)
class Pattern:
    """A value is `factor` times its seasonally adjusted one, plus `offset`. Column t's are at t modulo the season."""

    factor: Array
    offset: Array

    @classmethod
    def flat(cls, count: int, season: int = 1) -> Pattern:
        return cls(np.ones((count, season)), np.zeros((count, season)))

    def remove(self, values: Array) -> Array:
        phases = np.arange(values.shape[1]) % self.factor.shape[1]
        return np.asarray((values - self.offset[:, phases]) / self.factor[:, phases])

    def restore(self, values: Array, first: int) -> Array:
        phases = (first + np.arange(values.shape[1])) % self.factor.shape[1]
        return np.asarray(values * self.factor[:, phases] + self.offset[:, phases])


class History:
    """Series that end in the last column, with NaN before their start and in their gaps. Each has a value."""

    def __init__(self, values: Array, season: int) -> None:
        self.values, self.season = values, season
        self.count, self.width = values.shape
        self.seen = ~np.isnan(values)
        self.starts = self.seen.argmax(1)
        self.lengths = self.width - self.starts
        self.least, self.most = np.nanmin(values, 1), np.nanmax(values, 1)

    @cached_property
    def scale(self) -> Array:
        """MASE's divisor: the error of repeating the last season or, where that is none, of repeating less."""
        scale = np.where(self.most == 0, 1, abs(self.most))
        scale = np.where(self.least < self.most, self.most - self.least, scale)
        for lag in (1, self.season):
            errors = abs(self.values[:, lag:] - self.values[:, :-lag])
            usual = mean(errors, ~np.isnan(errors))
            scale = np.where(usual > 1e-9 * scale, usual, scale)
        return scale

    @cached_property
    def filled(self) -> Array:
        """A gap follows the season, on a straight line between its ends. The first value stands before the start."""
        filled = self._bridged(self.values)
        for _ in range(3 if (self.seen.sum(1) < self.lengths).any() else 0):
            pattern = self._decompose(filled, multiplies=False)[0]
            filled = np.where(self.seen, self.values, pattern.restore(self._bridged(pattern.remove(self.values)), 0))
        return filled

    @cached_property
    def patterns(self) -> list[tuple[Pattern, Array]]:
        """The additive and the multiplicative one, each with the mean squared error that it leaves."""
        return [self._decompose(self.filled, multiplies) for multiplies in (False, True)]

    @cached_property
    def pattern(self) -> Pattern:
        """For each series, the kind that fits. Most positive ones multiply, so that gets the benefit of the doubt."""
        (adding, added), (multiplying, multiplied) = self.patterns
        multiplies = (multiplied < 1.1 * added)[:, None]
        return Pattern(np.where(multiplies, multiplying.factor, 1), np.where(multiplies, 0, adding.offset))

    @cached_property
    def adjusted(self) -> Array:
        return self._bridged(self.pattern.remove(self.values))

    def _bridged(self, values: Array) -> Array:
        bridged = np.where(self.seen, values, values[np.arange(self.count), self.starts, None])
        for row in np.flatnonzero(self.seen.sum(1) < self.lengths):
            bridged[row] = np.interp(range(self.width), np.flatnonzero(self.seen[row]), values[row, self.seen[row]])
        return bridged

    def _decompose(self, values: Array, multiplies: bool) -> tuple[Pattern, Array]:
        """The classical decomposition, shrunk by the share of it that noise would explain."""
        season, flat = self.season, Pattern.flat(self.count, self.season)
        usable = (self.lengths >= 2 * season) & (self.least > 0 if multiplies else True)
        if season == 1 or not usable.any():
            return flat, np.full(self.count, np.inf)
        trend, counted = self._trend(values), self.seen & usable[:, None]
        unit = np.maximum(trend, np.where(usable, self.least, 1)[:, None]) if multiplies else np.ones_like(trend)
        swings, phases = (values - trend) / unit, np.arange(self.width) % season
        by_year = (np.pad(each, [(0, 0), (0, -self.width % season)]) for each in (swings, counted))
        yearly, known = (each.reshape(self.count, -1, season) for each in by_year)
        shape = mean(yearly, known)
        rest = swings - shape[:, phases]
        shape -= shape.mean(1, keepdims=True)
        noise = mean(rest**2, counted) * (season - 1) / np.maximum(counted.sum(1) - season, 1)
        chance = noise / np.maximum(mean(shape[:, phases] ** 2, counted), 1e-300)  # the inverse of an F statistic
        shape *= np.where(chance * (1 + 1.3 * np.sqrt(2 / (season - 1))) < 1, 1 - chance, 0)[:, None]
        pattern = Pattern(np.maximum(1 + shape, 0.01), flat.offset) if multiplies else Pattern(flat.factor, shape)
        return pattern, np.where(usable, mean((rest * unit) ** 2, counted), np.inf)

    def _trend(self, values: Array) -> Array:
        """The centred mean over a season, carried on in a straight line to both ends."""
        season, half, times = self.season, self.season // 2, np.arange(self.width)
        sums = np.cumsum(np.pad(values, [(0, 0), (1, 0)]), 1)
        means = (sums[:, season:] - sums[:, :-season]) / season
        means = means if season % 2 else (means[:, 1:] + means[:, :-1]) / 2
        nearest = np.minimum(np.maximum(times - half, self.starts[:, None]), means.shape[1] - 1)
        rise = slope(means, times[: means.shape[1]] >= self.starts[:, None])
        return np.asarray(np.take_along_axis(means, nearest, 1) + rise[:, None] * (times - half - nearest))
