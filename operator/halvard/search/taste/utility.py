"""The utility of a front, which is linear in its merits. One trade-off is a front of one point.

The merits come in three groups:
- The four indicators.
- The spread with one objective shrunk, as the user's sense of scale is unknown.
- How well the front's best point serves each of many weightings of the objectives, both as a sum and by its weakest
  part. The latter reaches the hollows of a front, which no sum does.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from halvard.search import indicators, pareto
from halvard.search.dimensions import Array

INDICATORS = ("hypervolume", "spacing", "maximum_spread", "r2")
FARTHEST = 1e6  # spans. Anything beyond is as hopeless, and must not overflow
SHRUNK = (1 / 3, 1 / 9)
MOST_SPACED = 32
SLIGHT = 1e-9


@dataclass(frozen=True, eq=False)
class Scale:
    """Puts the best of some losses at 0 and the worst at 1, in each objective."""

    low: Array
    span: Array

    @classmethod
    def of(cls, losses: Array) -> Self:
        low, span = losses.min(axis=0), np.ptp(losses, axis=0)
        return cls(low, np.where(span > 0, span, np.where(low == 0, 1, np.abs(low))))

    def __call__(self, losses: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(((losses - self.low) / self.span).clip(-FARTHEST, FARTHEST))


def measures(front: Array) -> dict[str, float]:
    """The indicators of a scaled front."""
    objectives = front.shape[1]
    values = (
        pareto.hypervolume(front, np.full(objectives, indicators.REFERENCE)),
        float(indicators.spacing(front)),
        float(indicators.maximum_spread(front)),
        indicators.r2(front, indicators.weightings(objectives)),
    )
    return dict(zip(INDICATORS, values, strict=True))


def merits(points: Array) -> Array:
    """Of the front of these scaled losses. More of each is better."""
    front = points[pareto.front(points)]
    whole = np.multiply([*measures(front).values()], [1, -1, 1, -1])
    return np.concatenate([whole, _spreads(front), -_costs(front).min(axis=0)])


def groups(by_merit: Array, objectives: int) -> list[Array]:
    return np.split(by_merit, np.cumsum([len(INDICATORS), len(SHRUNK) * objectives]))


def _spreads(fronts: Array) -> Array:
    factors = np.vstack([np.where(np.eye(fronts.shape[-1]), factor, 1) for factor in SHRUNK])
    return np.asarray(np.linalg.norm(indicators.extents(fronts)[..., None, :] * factors, axis=-1))


def _costs(points: Array) -> Array:
    """By line: each weighting's weakest part, with a little of its sum to break ties, and then each one's sum."""
    weights = indicators.weightings(points.shape[1])
    sums = points @ weights.T
    return np.hstack([indicators.shortfalls(points, weights) + pareto.AUGMENT * sums, sums])


@dataclass(frozen=True, eq=False)
class Taste:
    """Its methods take losses as they are, unscaled."""

    scale: Scale
    weights: Array  # one for each merit

    @property
    def grouped(self) -> list[Array]:
        return groups(self.weights, len(self.scale.low))

    @property
    def is_for_one_point(self) -> bool:
        whole, spreads, _ = self.grouped
        return not (whole.any() or spreads.any())

    def utility(self, losses: Array) -> float:
        return float(merits(self.scale(losses)) @ self.weights)

    def alone(self, losses: Array) -> Array:
        """By line, the utility of a front that holds nothing else."""
        points, ((volume, _, _, r2), _, single) = self.scale(losses), self.grouped
        return np.asarray(
            volume * (indicators.REFERENCE - points).clip(0).prod(axis=1)
            - r2 * indicators.shortfalls(points, indicators.weightings(points.shape[1])).mean(axis=1)
            - _costs(points) @ single
        )

    def gains(self, losses: Array) -> Callable[[Array], Array]:
        """By how much each of some further lines would raise the utility of the front of these, if it came alone."""
        front = self.scale(losses[pareto.front(losses)])
        weightings, least = indicators.weightings(front.shape[1]), _costs(front).min(axis=0)
        least_shortfalls = indicators.shortfalls(front, weightings).min(axis=0)
        (volume, spacing, spread, r2), spreads, single = self.grouped
        lower, upper = pareto.thinned_boxes(front, np.full(front.shape[1], indicators.REFERENCE))
        spaced = front[pareto.spread(front, MOST_SPACED)]

        def shape(fronts: Array) -> Array:
            width = spread * indicators.maximum_spread(fronts) + _spreads(fronts) @ spreads
            return np.asarray(width - spacing * indicators.spacing(fronts) if spacing else width)

        def gains(lines: Array) -> Array:
            points, result = self.scale(lines), np.zeros(len(lines))
            joins = np.all(np.any(points[:, None] < front, axis=2), axis=1)
            new = points[joins]
            gain = (least - _costs(new)).clip(0) @ single if single.any() else np.zeros(len(new))
            if r2:
                gain += r2 * (least_shortfalls - indicators.shortfalls(new, weightings)).clip(0).mean(axis=1)
            if volume:
                gain += volume * (upper - np.maximum(lower, new[:, None])).clip(0).prod(axis=2).sum(axis=1)
            if spacing or spread or spreads.any():
                stay = np.where((new[:, None] <= spaced).all(axis=2, keepdims=True), np.nan, spaced)
                gain += shape(np.concatenate([stay, new[:, None]], axis=1)) - shape(spaced)
            result[joins] = gain
            return result

        return gains

    def picks(self, losses: Array, count: int) -> pareto.Lines:
        """The line that is best alone, and then those that add most to it, while they add anything."""
        front = pareto.front(losses)
        picked = [front[self.alone(losses[front]).argmax()]]
        while len(picked) < count and (gains := self.gains(losses[picked])(losses[front])).max() > SLIGHT:
            picked.append(front[gains.argmax()])
        return np.array(picked)
