"""The search space as it is declared."""

import json
from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, Literal

from halvard.api.base import Model, Name, Number, Positive, Value, is_among
from halvard.api.rules import Check, Problem, Rule, Schema, suggest

LARGEST_INT = 2**53 - 1  # Beyond it, a JSON number no longer holds every whole number.

# A CRD cannot say "string, number or boolean", but no list or map meets these limits and scalars are exempt from them.
Choice = Annotated[Value, Schema(maxLength=4096, minItems=1, maxItems=0, minProperties=1, maxProperties=0)]
Choices = Annotated[list[Choice], Schema(minItems=1, maxItems=1000)]

# CEL has no type for a list of mixed values, so `values` and `when` are reached through dyn().
_NUMERIC = "self.type in ['float', 'int']"


def _bound_is_given(field: str) -> Rule:
    return Rule(
        field,
        "is required for a float or an int; give both min and max",
        f"!({_NUMERIC}) || has(self.{field})",
        lambda p: not p.numeric or getattr(p, field) is not None,
    )


def _is_for_numbers(field: str) -> Rule:
    return Rule(
        field,
        "is only for a float or an int; remove it, or change the type",
        f"{_NUMERIC} || !has(self.{field})",
        lambda p: p.numeric or getattr(p, field) is None,
    )


def _is_whole(field: str) -> Rule:
    def holds(p: "Parameter") -> bool:
        number = getattr(p, field)
        return p.type != "int" or number is None or (abs(number) <= LARGEST_INT and number == int(number))

    number = f"self.{field}"
    return Rule(
        field,
        "must be a whole number below 2^53 for an int; round it, or use type float",
        f"self.type != 'int' || !has({number}) || "
        f"({number} >= -{LARGEST_INT}.0 && {number} <= {LARGEST_INT}.0 && {number} == double(int({number})))",
        holds,
    )


def _impossible_prior(p: "Parameter") -> Iterator[Problem]:
    if p.prior and (complaint := p.objection(p.prior.value)):
        yield Problem("prior.value", complaint)


class Prior(Model):
    """Where the best value is believed to lie. The search starts there, and forgets it if the results disagree."""

    value: Choice
    """The likeliest value."""
    confidence: Literal["low", "medium", "high"] = "medium"
    """How closely to search around it."""


class Parameter(Model):
    """One setting to search over."""

    name: Name
    """How the trial refers to it: `$(name)` in a command, `trial.params[name]` in a function."""
    type: Literal["float", "int", "categorical", "ordinal"]
    """`float` and `int` take `min` and `max`. `categorical` and `ordinal` (ordered) take `values`."""
    min: Number | None = None
    """The lowest value."""
    max: Number | None = None
    """The highest value. Equal to `min`, it fixes the parameter."""
    log: bool = False
    """Search on a logarithmic scale, as for a learning rate."""
    step: Positive | None = None
    """Try only `min`, `min + step` and so on, exactly as decimals."""
    values: Annotated[Choices, Schema(**{"x-kubernetes-list-type": "set"})] | None = None
    """The choices: strings, numbers or booleans."""
    when: Annotated[dict[str, Choices], Schema(minProperties=1, maxProperties=16)] | None = None
    """Use this parameter only when each parameter named here has one of the values listed for it."""
    prior: Prior | None = None
    mutable: bool | None = None
    """Whether `pbt` may change it in the middle of a training. Unless this is given only floats change, since the
    other types often decide the shape of a checkpoint."""

    rules = (
        *map(_bound_is_given, ("min", "max")),
        *map(_is_for_numbers, ("min", "max", "step")),
        *map(_is_whole, ("min", "max", "step")),
        Rule(
            "min",
            "must not be above max; swap them",
            "!has(self.min) || !has(self.max) || self.min <= self.max",
            lambda p: p.min is None or p.max is None or p.min <= p.max,
        ),
        Rule(
            "max",
            "is too far from min to compute with; keep the range below 1e300",
            "!has(self.min) || !has(self.max) || self.max - self.min < 1e300",
            lambda p: p.min is None or p.max is None or p.max - p.min < 1e300,
        ),
        Rule(
            "min",
            "must be above 0 on a log scale; raise it, or remove log",
            "!has(self.log) || !self.log || !has(self.min) || self.min > 0.0",
            lambda p: not p.log or p.min is None or p.min > 0,
        ),
        Rule(
            "log",
            "is only for a float or an int; remove it, or change the type",
            f"!has(self.log) || !self.log || {_NUMERIC}",
            lambda p: not p.log or p.numeric,
        ),
        Rule(
            "step",
            "cannot be used on a log scale; remove one of them, or list the values of an ordinal",
            "!has(self.log) || !self.log || !has(self.step)",
            lambda p: not p.log or p.step is None,
        ),
        Rule(
            "values",
            "is required for a categorical or an ordinal; list the choices",
            f"{_NUMERIC} || has(dyn(self).values)",
            lambda p: p.numeric or p.values is not None,
        ),
        Rule(
            "values",
            "is only for a categorical or an ordinal; use min and max, or change the type",
            f"!({_NUMERIC}) || !has(dyn(self).values)",
            lambda p: not p.numeric or p.values is None,
        ),
        Rule(
            "name",
            "must not start with 'trial.', which is kept for $(trial.number) and the like; rename it",
            "!self.name.startsWith('trial.')",
            lambda p: not p.name.startswith("trial."),
        ),
        Check("prior.value", "must be a value that the parameter can take", _impossible_prior),
    )

    @property
    def numeric(self) -> bool:
        return self.type in ("float", "int")

    @property
    def continuous(self) -> bool:
        return self.type == "float" and self.step is None and self.min != self.max

    @property
    def landmarks(self) -> list[Value]:
        """Its choices, or the ends of its range. Empty if it is declared wrongly."""
        if not self.numeric:
            return self.values or []
        return [] if self.min is None or self.max is None or self.min > self.max else [self.min, self.max]

    @property
    def comparable(self) -> bool:
        return not any(isinstance(value, str | bool) for value in self.landmarks)

    def objection(self, value: Value) -> str | None:
        """Why it cannot take exactly this value, with the remedy."""
        if not self.landmarks or (self._in_range(value) if self.numeric else is_among(value, self.landmarks)):
            return None
        if self.numeric:
            steps = f" in steps of {self.step}" if self.step else ""
            remedy = f"give {'a whole' if self.type == 'int' else 'a'} number from {self.min} to {self.max}{steps}"
        else:
            remedy = suggest(json.dumps(value), map(json.dumps, self.landmarks), "give one of its values")
        return f"{self.name} is never {json.dumps(value)}; {remedy}"

    def _in_range(self, value: Value) -> bool:
        assert self.min is not None and self.max is not None
        if isinstance(value, str | bool) or not self.min <= value <= self.max:
            return False
        # Steps are exact as decimals, not as floats.
        return self.continuous or (Fraction(str(value)) - Fraction(str(self.min))) % Fraction(str(self.step or 1)) == 0

    @property
    def changes(self) -> bool:
        """Whether `pbt` may change it."""
        return self.type == "float" if self.mutable is None else self.mutable
