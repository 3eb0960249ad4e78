"""What counts as better, and what counts at all."""

from typing import Annotated, Literal

from halvard.api.base import Model
from halvard.api.rules import Schema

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


class Constraint(Model):
    """A limit that a trial must keep to in order to win."""

    metric: Metric
    """Its name, as the trial prints or reports it."""
    min: float | None = None
    """The lowest value allowed."""
    max: float | None = None
    """The highest value allowed."""
