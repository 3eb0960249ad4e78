"""Whether a trial is one that the study, as it has since been edited, could have run."""

import math
from collections.abc import Callable

from halvard.api.base import Params, Value, is_among
from halvard.api.parameters import Parameter
from halvard.api.spec import StudySpec
from halvard.api.tasks import has_late_parameters
from halvard.api.trial import Trial, TrialStatus
from halvard_tasks.architecture.space import UNTRAINED

ROUNDING = 2e-15  # of a range's larger end


def fit_test(spec: StudySpec) -> Callable[[Trial], bool]:
    takes = {parameter.name: _value_test(parameter) for parameter in spec.parameters}
    conditions = {parameter.name: parameter.when for parameter in spec.parameters if parameter.when}
    always = takes.keys() - conditions
    limited = {constraint.metric for constraint in spec.constraints or []}
    late = has_late_parameters(spec)  # those change only with the revision

    def is_reprieved(metrics: dict[str, float]) -> bool:
        """A design that was left untrained for breaking a limit has no result once that limit is eased."""
        return bool(spec.task and UNTRAINED in metrics) and all(
            limit.is_met(metrics) for limit in spec.constraints or []
        )

    def is_in_space(params: Params) -> bool:
        active = always | {name for name, when in conditions.items() if _holds(when, params)} if conditions else always
        return active == params.keys() and all(takes[name](value) for name, value in params.items())

    def is_judged(status: TrialStatus) -> bool:
        judged = [*(status.instances or []), *([status.metrics] if status.phase == "Succeeded" else [])]
        return all(limited <= metrics.keys() for metrics in judged)

    def fits(trial: Trial) -> bool:
        params, status = trial.spec.params, trial.status
        return (
            (late or is_in_space(params))
            and not (spec.forbidden and any(rule.covers(params) for rule in spec.forbidden))
            and (not limited or is_judged(status))
            and not is_reprieved(status.metrics)
        )

    return fits


def _holds(when: dict[str, list[Value]], params: Params) -> bool:
    return all(name in params and is_among(params[name], values) for name, values in when.items())


def _value_test(parameter: Parameter) -> Callable[[Value], bool]:
    """Unlike a value that a person wrote, a sampled one may be off its step by a float's rounding."""
    if parameter.min is None or parameter.max is None:
        choices = {(isinstance(choice, bool), choice) for choice in parameter.values or []}
        return lambda value: (isinstance(value, bool), value) in choices
    low, high = float(parameter.min), float(parameter.max)
    step, slack = None if parameter.continuous else parameter.step or 1, ROUNDING * max(abs(low), abs(high))
    return lambda value: (
        not isinstance(value, (str, bool))
        and low <= value <= high
        and (step is None or abs(math.remainder(value - low, step)) <= slack)
    )
