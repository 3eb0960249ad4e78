"""Which trade-offs between the objectives the user would rather have."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from halvard.api.base import Model
from halvard.api.methods import OWN_SAMPLER
from halvard.api.rules import Check, Problem, Rule, Schema

if TYPE_CHECKING:
    from halvard.api.spec import StudySpec

MOST_ANSWERS = 128

Outcome = Annotated[list[float], Schema(minItems=2, maxItems=4)]
Front = Annotated[list[Outcome], Schema(minItems=1, maxItems=32)]


class Preference(Model):
    """One answer to "which of these is better?". Each side is one trade-off, or a front of several."""

    prefer: Front
    """The better side. A trade-off has a value for each objective, in their order."""
    over: Front
    """The worse side."""


def can_follow(spec: "StudySpec") -> bool:
    """Whether this study would take answers."""
    return all(rule.holds(spec) for rule in _FOLLOWING)


def _misshapen(spec: "StudySpec") -> Iterator[Problem]:
    metrics = [objective.metric for objective in spec.objectives]
    for index, answer in enumerate(spec.preferences or [] if len(metrics) > 1 else []):
        for name, side in (("prefer", answer.prefer), ("over", answer.over)):
            if any(len(outcome) != len(metrics) for outcome in side):
                remedy = f"give [{', '.join(metrics)}]"
                yield Problem(f"preferences[{index}].{name}", f"needs one value for each objective; {remedy}")


def _once_answered(rule: Rule) -> Rule:
    return replace(
        rule,
        cel=f"{rule.cel} || !has(self.preferences) || size(self.preferences) == 0",
        holds=lambda spec: not spec.preferences or rule.holds(spec),
    )


_FOLLOWING = (
    Rule(
        "preferences",
        "need several objectives; remove them, or add one",
        "size(self.objectives) > 1",
        lambda spec: len(spec.objectives) > 1,
    ),
    Rule(
        "preferences",
        "are followed only by sampler gp or auto, and not under bohb, priorband or parego; remove them or that",
        f"self.search.sampler in ['auto', 'gp'] && !(self.search.scheduler in {OWN_SAMPLER}) && "
        "self.search.?multiObjective.orValue('') != 'parego'",
        lambda spec: (
            spec.search.sampler in ("auto", "gp")
            and spec.search.scheduler not in OWN_SAMPLER
            and spec.search.multi_objective != "parego"
        ),
    ),
    Rule(
        "preferences",
        "are followed only under task.architecture.method auto; remove them or that",
        "!has(self.task) || self.task.?architecture.?method.orValue('auto') == 'auto'",
        lambda spec: not (spec.task and spec.task.architecture) or spec.task.architecture.method == "auto",
    ),
)

RULES: tuple[Rule | Check, ...] = (
    *map(_once_answered, _FOLLOWING),
    Check(
        "preferences",
        "each trade-off needs one value for each objective",
        _misshapen,
        "!has(self.preferences) || size(self.objectives) == 1 || self.preferences.all(p, "
        "p.prefer.all(o, size(o) == size(self.objectives)) && p.over.all(o, size(o) == size(self.objectives)))",
    ),
)
