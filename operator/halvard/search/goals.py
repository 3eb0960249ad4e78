"""Turns a trial's metrics into what the search compares: losses to minimise, and how far it oversteps the limits."""

import math

from halvard.api.spec import StudySpec

Metrics = dict[str, float]
Standing = tuple[float, ...]  # lower is better

LARGEST = 1e150


class Goals:
    def __init__(self, spec: StudySpec) -> None:
        self.objectives, self.first = spec.objectives, spec.objectives[0]
        self.signs = [objective.sign for objective in spec.objectives]
        self.limits = [
            (constraint.metric, sign, bound)
            for constraint in spec.constraints or []
            for sign, bound in ((-1, constraint.min), (1, constraint.max))
            if bound is not None
        ]
        self.names = list(dict.fromkeys([*(o.metric for o in spec.objectives), *(name for name, _, _ in self.limits)]))

    def loss(self, metrics: Metrics) -> float:
        return self.signs[0] * metrics[self.first.metric]

    def losses(self, metrics: Metrics) -> list[float]:
        """NaN for an objective that it has not given yet."""
        return [
            sign * _bounded(metrics.get(o.metric, math.nan))
            for sign, o in zip(self.signs, self.objectives, strict=True)
        ]

    def excesses(self, metrics: Metrics) -> list[float]:
        """By how much it is beyond each limit, relative to that limit. Zero or less is within it."""
        return [sign * (metrics.get(name, math.nan) - bound) / (abs(bound) or 1) for name, sign, bound in self.limits]

    def violation(self, metrics: Metrics) -> float:
        return sum(excess for excess in self.excesses(metrics) if excess > 0) if self.limits else 0

    def standing(self, metrics: Metrics) -> Standing:
        """The other objectives break ties, so that the best trial is always on the front."""
        others = self.losses(metrics)[1:] if len(self.objectives) > 1 else ()
        return self.violation(metrics), self.loss(metrics), *(math.inf if math.isnan(loss) else loss for loss in others)

    def tracked(self, metrics: Metrics) -> Metrics:
        return {name: metrics[name] for name in self.names if name in metrics}


def _bounded(value: float) -> float:
    """Programs report the largest float to mean "hopeless", and its square would overflow."""
    return math.copysign(LARGEST, value) if abs(value) > LARGEST else value
