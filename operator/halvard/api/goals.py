"""What counts as better, and what counts at all."""

from collections.abc import Mapping
from typing import Annotated, Literal

from halvard.api.base import Model
from halvard.api.rules import Rule, Schema

Metric = Annotated[str, Schema(minLength=1, maxLength=253)]


class Objective(Model):
    """A metric to improve."""

    metric: Metric
    """Its name, as the trial prints or reports it."""
    direction: Literal["minimize", "maximize"]
    """Which way is better."""
    goal: float | None = None
    """The study ends once a finished trial is at least this good, in every objective that has a goal."""
    aggregate: Literal["last", "best"] = "last"
    """Whether a trial's score is its last value or its best. With `best`, the first objective picks the step from
    which all metrics are taken."""

    @property
    def sign(self) -> int:
        """Turns its value into a loss."""
        return 1 if self.direction == "minimize" else -1


class Constraint(Model):
    """A limit that a trial must keep to in order to win."""

    metric: Metric
    """Its name, as the trial prints or reports it."""
    min: float | None = None
    """The lowest value allowed."""
    max: float | None = None
    """The highest value allowed."""

    rules = (
        Rule(
            "",
            "sets no limit; give min, max or both",
            "has(self.min) || has(self.max)",
            lambda limit: (limit.min, limit.max) != (None, None),
        ),
        Rule(
            "min",
            "must not be above max; swap them",
            "!has(self.min) || !has(self.max) || self.min <= self.max",
            lambda limit: limit.min is None or limit.max is None or limit.min <= limit.max,
        ),
    )

    def is_met(self, metrics: Mapping[str, float]) -> bool:
        if (value := metrics.get(self.metric)) is None:
            return False
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)


def _metrics_differ(field: str, remedy: str) -> Rule:
    return Rule(
        field,
        f"names a metric twice; {remedy}",
        f"!has(self.{field}) || self.{field}.all(a, self.{field}.exists_one(b, b.metric == a.metric))",
        lambda spec: len({item.metric for item in getattr(spec, field) or []}) == len(getattr(spec, field) or []),
    )


RULES = (
    _metrics_differ("objectives", "remove one"),
    _metrics_differ("constraints", "give its min and max in one constraint"),
    Rule(
        "objectives",
        "only the first may have aggregate best, as all metrics are taken from its best step; move or remove that",
        "self.objectives.all(o, o.metric == self.objectives[0].metric || o.?aggregate.orValue('last') == 'last')",
        lambda spec: all(objective.aggregate == "last" for objective in spec.objectives[1:]),
    ),
)
