"""What the rest of the spec may say beside `task.architecture` or `task.image`."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from halvard.api.rules import Check, Problem, Rule, suggest
from halvard.api.tasks.architecture import Architecture
from halvard_tasks.architecture.space import ACROSS_TRIALS, METRICS, SHARING

if TYPE_CHECKING:
    from halvard.api.spec import StudySpec

_METHOD = "self.task.?architecture.?method.orValue('auto')"


def _under(methods: list[str], field: str, message: str, cel: str, holds: Callable[["StudySpec"], object]) -> Rule:
    """A rule that only these methods are held to."""
    return Rule(
        field,
        message,
        f"!has(self.task) || !(has(self.task.architecture) || has(self.task.image)) || "
        f"!({_METHOD} in {methods}) || ({cel})",
        lambda spec: not (spec.task and spec.task.network and spec.task.network.method in methods) or holds(spec),
    )


def _needs_parameters(field: str, attribute: str) -> Rule:
    return _under(
        ["auto", *ACROSS_TRIALS],
        field,
        "names parameters, which this task knows only once it has built its space; remove it, or use a space of yours",
        f"size(dyn(self).?{field}.orValue([])) == 0",
        lambda spec: not getattr(spec, attribute),
    )


def _unknown_metrics(spec: "StudySpec") -> Iterator[Problem]:
    if not (spec.task and spec.task.network):
        return
    for field in ("objectives", "constraints"):
        for index, goal in enumerate(getattr(spec, field) or []):
            if goal.metric not in METRICS:
                remedy = suggest(goal.metric, METRICS, f"use any of {', '.join(METRICS)}")
                yield Problem(f"{field}[{index}].metric", f"{goal.metric} is not one that this task reports; {remedy}")


def _idle_attack(spec: "StudySpec") -> Iterator[Problem]:
    task, metrics = spec.task and spec.task.architecture, spec.judged_metrics
    if task and task.epsilon != Architecture.model_fields["epsilon"].default and "adversarial_accuracy" not in metrics:
        remedy = "remove it, or make that an objective or a constraint"
        yield Problem("task.architecture.epsilon", f"is only for adversarial_accuracy; {remedy}")


_EVERY = ["auto", *ACROSS_TRIALS, *SHARING]

RULES = (
    Check(
        "task",
        f"for a network, its objectives and constraints must be among {', '.join(METRICS)}",
        _unknown_metrics,
        "!has(self.task) || !(has(self.task.architecture) || has(self.task.image)) || "
        f"((!has(self.objectives) || self.objectives.all(o, o.metric in {METRICS})) && "
        f"(!has(self.constraints) || self.constraints.all(c, c.metric in {METRICS})))",
    ),
    _under(
        _EVERY,
        "objectives",
        "cannot have aggregate best, as this task keeps a trial's last weights; remove it",
        "!has(self.objectives) || self.objectives.all(o, o.?aggregate.orValue('last') == 'last')",
        lambda spec: all(objective.aggregate == "last" for objective in spec.objectives),
    ),
    _under(
        ACROSS_TRIALS,
        "search.sampler",
        "is set by task.architecture.method; remove one of them",
        f"self.search.sampler in ['auto', {_METHOD}]",
        lambda spec: spec.task and spec.search.sampler in ("auto", spec.task.settings["method"]),
    ),
    _under(
        ACROSS_TRIALS,
        "search",
        "acquisition and multiObjective have no say under this task.architecture.method; remove them, or use auto",
        "!has(self.search.acquisition) && !has(self.search.multiObjective)",
        lambda spec: not (spec.search.acquisition or spec.search.multi_objective),
    ),
    _under(
        SHARING,
        "search.scheduler",
        "has nothing to cut short under method enas, proxyless or darts; remove it",
        "self.search.scheduler in ['auto', 'none']",
        lambda spec: spec.search.scheduler in ("auto", "none"),
    ),
    Check("task.architecture.epsilon", "needs adversarial_accuracy as an objective or a constraint", _idle_attack),
    _needs_parameters("handPicked", "hand_picked"),
    _needs_parameters("forbidden", "forbidden"),
    _needs_parameters("warmStart", "warm_start"),
)
