"""Combinations of settings that are never tried, and the rules for declaring them."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated

from halvard.api.base import Model, Number, Params, is_among
from halvard.api.parameters import Choices, Parameter
from halvard.api.rules import Check, Problem, Rule, Schema, suggest
from halvard.api.tasks import has_late_parameters

if TYPE_CHECKING:
    from halvard.api.spec import StudySpec

_FEW = Schema(minProperties=1, maxProperties=16)


class Forbidden(Model):
    """A combination that is never tried. A setting is forbidden when all that is listed here holds."""

    when: Annotated[dict[str, Choices], _FEW] | None = None
    """Each parameter named has one of these values."""
    above: Annotated[dict[str, Number], _FEW] | None = None
    """Each parameter named is greater than this."""
    below: Annotated[dict[str, Number], _FEW] | None = None
    """Each parameter named is less than this."""

    rules = (
        Rule(
            "",
            "names no parameter; give when, above or below",
            "has(dyn(self).when) || has(self.above) || has(self.below)",
            lambda rule: rule.names,
        ),
    )

    @property
    def names(self) -> list[str]:
        return list({**(self.when or {}), **(self.above or {}), **(self.below or {})})

    def covers(self, params: Params) -> bool:
        """An inactive parameter meets no condition."""
        return (
            all(name in params and is_among(params[name], values) for name, values in (self.when or {}).items())
            and all(name in params and float(params[name]) > bound for name, bound in (self.above or {}).items())
            and all(name in params and float(params[name]) < bound for name, bound in (self.below or {}).items())
        )

    def is_certain(self, parameters: Mapping[str, Parameter], given: Params) -> bool:
        """Whether it covers every setting that has the given values."""
        if not self.names or not all(_is_sound(self, name, parameters.get(name)) for name in self.names):
            return False  # Another rule refuses it.
        for name in self.names:
            parameter, listed = parameters[name], (self.when or {}).get(name)
            if name not in given and (parameter.when or (listed and parameter.numeric)):
                return False
            values = [given[name]] if name in given else parameter.landmarks
            if not all(self._about(name).covers({name: value}) for value in values):
                return False
        return True

    def _about(self, name: str) -> "Forbidden":
        return self.model_copy(update={part: {name: of[name]} if name in (of or {}) else None for part, of in self})


def _is_sound(rule: Forbidden, name: str, parameter: Parameter | None) -> bool:
    bounded = name in (rule.above or {}) or name in (rule.below or {})
    return parameter is not None and bool(parameter.landmarks) and (parameter.comparable or not bounded)


def _names_are_parameters(part: str) -> Check:
    def problems(spec: "StudySpec") -> Iterator[Problem]:
        if has_late_parameters(spec):  # the task's own rule refuses all of them
            return
        names = [parameter.name for parameter in spec.parameters]
        for index, rule in enumerate(spec.forbidden or []):
            for name in getattr(rule, part) or {}:
                if name not in names:
                    remedy = suggest(name, names, "declare it, or remove it here")
                    yield Problem(f"forbidden[{index}].{part}.{name}", f"is not a parameter; {remedy}")

    return Check(
        "forbidden",
        f"each name under {part} must be a parameter",
        problems,
        # The API server cannot bound a loop over the map, so this counts the parameters that it names.
        cel=f"!has(self.forbidden) || self.forbidden.all(f, !has(dyn(f).{part}) || size(dyn(f).{part}) == "
        f"self.parameters.filter(p, dyn(f).{part}[?p.name].hasValue()).size())",
    )


def _idle_conditions(spec: "StudySpec") -> Iterator[Problem]:
    for index, rule in enumerate(spec.forbidden or []):
        for parameter in spec.parameters:
            for field, complaint in _complaints(rule, parameter) if parameter.landmarks else ():
                yield Problem(f"forbidden[{index}].{field}", complaint)


def _complaints(rule: Forbidden, parameter: Parameter) -> Iterator[tuple[str, str]]:
    name = parameter.name
    if (listed := (rule.when or {}).get(name)) and parameter.continuous:
        yield f"when.{name}", "is a float, which hardly ever equals a listed value; use above or below"
    else:
        for index, value in enumerate(listed or []):
            if complaint := parameter.objection(value):
                yield f"when.{name}[{index}]", complaint
    above, below = (rule.above or {}).get(name), (rule.below or {}).get(name)
    if not parameter.comparable:
        for part in (part for part, bound in (("above", above), ("below", below)) if bound is not None):
            yield f"{part}.{name}", "is not a number; list its values under when"
    elif above is not None and above >= max(map(float, parameter.landmarks)):
        yield f"above.{name}", f"{name} is never above {above}; lower it, or remove this combination"
    elif below is not None and below <= min(map(float, parameter.landmarks)):
        yield f"below.{name}", f"{name} is never below {below}; raise it, or remove this combination"
    elif above is not None and below is not None and above >= below:
        yield f"below.{name}", f"{name} is never both above {above} and below {below}; list them as two combinations"


def _nothing_left(spec: "StudySpec") -> Iterator[Problem]:
    parameters = {parameter.name: parameter for parameter in spec.parameters}
    for index, rule in enumerate(spec.forbidden or []):
        if rule.is_certain(parameters, {}):
            yield Problem(f"forbidden[{index}]", "forbids every setting; narrow it, or remove it")


RULES = (
    *map(_names_are_parameters, ("when", "above", "below")),
    Check("forbidden", "each condition must be able to hold, and above and below are for numbers", _idle_conditions),
    Check("forbidden", "a combination must not cover every setting", _nothing_left),
)
