"""A study's spec as it is really searched, which for a task follows from what its survey found."""

from typing import Any

from halvard.api import tasks
from halvard.api.parameters import Parameter
from halvard.api.revisions import digest
from halvard.api.spec import StudySpec
from halvard.api.study import Study
from halvard.api.tasks import TaskStatus
from halvard_tasks.architecture.space import ACROSS_TRIALS
from halvard_tasks.contract import Guidance, Means
from halvard_trial.duration import seconds


def searched_spec(study: Study, found: TaskStatus | None = None) -> StudySpec:
    """`found` stands in for `status.task`. Until there is a survey of the present program, this is the spec itself."""
    spec, found = study.spec, found or study.status.task
    if not (spec.task and found and found.describes(digest(spec))):
        return spec
    changes = _guided(spec, tasks.space(spec.task.trainer).guide(spec.task.settings, found.data, means(spec)))
    if found.choices:
        changes["parameters"] = [Parameter(name=c.name, type="categorical", values=[*c.options]) for c in found.choices]
    if spec.task.network and spec.task.network.method in ACROSS_TRIALS:
        changes["search"] = spec.search.model_copy(update={"sampler": spec.task.network.method})
    return spec.model_copy(update=changes)


def means(spec: StudySpec) -> Means:
    return Means(
        seconds(spec.budget.duration) if spec.budget.duration else None,
        spec.budget.trials,
        spec.parallelism,
        limits={limit.metric: limit.max for limit in spec.constraints or [] if limit.max is not None},
        metrics=spec.judged_metrics,
    )


def _guided(spec: StudySpec, guidance: Guidance) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for parameter in spec.parameters:  # a task lists parents before their children
        when = {
            name: [value for value in values if name in parameters and not parameters[name].objection(value)]
            for name, values in (parameter.when or {}).items()
        }
        if all(when.values()):
            values = guidance.only.get(parameter.name, parameter.values)
            parameters[parameter.name] = parameter.model_copy(update={"when": when or None, "values": values})
    first = [{name: value for name, value in params.items() if name in parameters} for params in guidance.first]
    # A pick for a model that is ruled out would give the rest of its values to another.
    models = guidance.only.get("model", [])
    picks = [pick for pick in spec.hand_picked or [] if "model" not in pick or pick["model"] in models]
    changes: dict[str, Any] = {"parameters": [*parameters.values()], "hand_picked": [*picks, *first]}
    if spec.forbidden:
        changes["forbidden"] = [rule for rule in spec.forbidden if parameters.keys() >= set(rule.names)]
    if spec.fidelity and guidance.least_step:
        changes["fidelity"] = spec.fidelity.model_copy(update={"min": guidance.least_step})
    if total := means(spec).seconds:
        duration = f"{max(total - guidance.reserve, total / 2):.1f}s"
        changes["budget"] = spec.budget.model_copy(update={"duration": duration})
    return changes
