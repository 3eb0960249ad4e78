"""Katib's finished Trials as a warm start."""

import json
from typing import Any

from halvard.api.base import Params, Value
from halvard.api.knowledge import MOST_SETTINGS
from halvard.katib.experiment import Data, Experiment, at
from halvard.katib.metrics import strategy
from halvard.katib.notes import Notes
from halvard.katib.space import as_number


def belongs(trial: Data, experiment: Experiment, only_one: bool) -> bool:
    owners = (at(owner, "name") for owner in _items(trial, "metadata", "ownerReferences"))
    name = at(trial, "metadata", "labels", "katib.kubeflow.org/experiment") or next(owners, None)
    namespaces = (at(trial, "metadata", "namespace"), experiment.metadata.namespace)
    return (name == experiment.metadata.name if name else only_one) and (
        None in namespaces or namespaces[0] == namespaces[1]
    )


def warm_start(
    experiment: Experiment, trials: list[Data], parameters: dict[str, Data], fidelity: str | None, notes: Notes
) -> list[Data] | None:
    """`parameters` are Halvard's, under Katib's names. One may have become the `fidelity`."""
    sign = 1 if experiment.spec.objective.type == "minimize" else -1
    ranked = []
    for trial in trials:
        score, setting = _score(trial, experiment), _setting(trial, parameters)
        if score is not None and setting:
            resource = as_number(str(setting.pop(fidelity or "", 0))) or 0  # a longer training is surer evidence
            ranked.append(((-resource, sign * score), setting))
    ranked.sort(key=lambda each: each[0])
    settings = list({json.dumps(setting): setting for _, setting in ranked}.values())[:MOST_SETTINGS]
    if trials:
        left_out = f"; {len(trials) - len(ranked)} have no final score or do not fit" * (len(ranked) < len(trials))
        used = "The best are tried again first, and count towards the budget" if settings else "Nothing is carried over"
        notes.add("Trials", f"{len(settings)} of {len(trials)} become a warm start{left_out}. {used}")
    elif at(experiment.status, "currentOptimalTrial", "bestTrialName"):
        notes.add(
            "status", "the study starts afresh; to start from these results, give `kubectl get trials -o yaml` too"
        )
    return [{"settings": settings}] if settings else None


def _items(value: Any, *keys: str) -> list[Any]:
    return items if isinstance(items := at(value, *keys), list) else []


def _score(trial: Data, experiment: Experiment) -> float | None:
    objective = experiment.spec.objective
    states = [(at(each, "type"), str(at(each, "status")).lower()) for each in _items(trial, "status", "conditions")]
    for metric in _items(trial, "status", "observation", "metrics") if ("Succeeded", "true") in states else ():
        if at(metric, "name") == objective.objective_metric_name:
            return as_number(str(at(metric, strategy(objective, objective.objective_metric_name))))
    return None


def _setting(trial: Data, parameters: dict[str, Data]) -> Params | None:
    given = {str(at(each, "name")): str(at(each, "value")) for each in _items(trial, "spec", "parameterAssignments")}
    values = {each["name"]: _value(given[name], each) for name, each in parameters.items() if name in given}
    setting = {name: value for name, value in values.items() if value is not None}
    return setting if len(setting) == len(values) else None


def _value(text: str, parameter: Data) -> Value | None:
    if "values" in parameter:
        return next((value for value in parameter["values"] if str(value) == text), None)
    return as_number(text)
