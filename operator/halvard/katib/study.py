"""One Experiment as a Study."""

from typing import Any

from halvard.api.base import API_VERSION
from halvard.api.validation import InvalidStudyError, parse_study
from halvard.api.workload import texts
from halvard.katib import algorithms, folders, metrics, resource, results, space, template, trial
from halvard.katib.experiment import Data, Experiment, note_unknown_fields
from halvard.katib.names import Names
from halvard.katib.notes import Notes, refusal
from halvard_trial import placeholders

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_OF_THE_SERVER = {
    *("uid", "resourceVersion", "generation", "selfLink", "finalizers"),
    *("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
}


def convert(experiment: Experiment, objects: list[Data], trials: list[Data], notes: Notes) -> Data:
    """`objects` may hold its ConfigMap, and `trials` are its own."""
    spec = experiment.spec
    algorithms.check_supported(spec)
    note_unknown_fields(experiment, "", notes)
    objective = metrics.convert_objective(spec.objective, notes)
    source = metrics.convert_collector(spec.metrics_collector_spec, notes)
    original = template.find(experiment, objects)
    names = Names(experiment, original)
    renamed = {parameter.name: names.new(parameter.name) for parameter in spec.parameters}
    if len(renamed) < len(spec.parameters) or not renamed:
        raise refusal("spec.parameters", "needs at least one, and each with a name of its own; correct it")
    workload = template.filled(original, template.meanings(experiment, original, renamed))
    parameters = _parameters(experiment, renamed, workload, notes)
    method = algorithms.convert(spec, parameters, names, notes)
    runs = trial.convert(experiment, workload, list(parameters.values()), notes)
    claim = f"{experiment.metadata.name}-checkpoints"
    if method.checkpoints is not None:
        folders.place_checkpoints(runs, source, method.checkpoints)
        notes.add("spec.algorithm", f"create the claim {claim}, which every trial's pod must be able to mount")
    folders.place_metrics(runs, source)
    study = {
        "objectives": [_given(objective)],
        "parameters": method.parameters,
        "fidelity": method.fidelity,
        "search": method.search,
        "budget": method.budget,
        "parallelism": min(spec.parallel_trial_count, spec.max_trial_count or spec.parallel_trial_count),
        "storage": None if method.checkpoints is None else {"claimName": claim},
        "trial": _given(runs | {"metrics": source or None}),
        "warmStart": results.warm_start(experiment, trials, parameters, (method.fidelity or {}).get("name"), notes),
    }
    metadata = _metadata(experiment, notes)
    return _checked({"apiVersion": API_VERSION, "kind": "Study", "metadata": metadata, "spec": _given(study)})


def _parameters(experiment: Experiment, names: dict[str, str], workload: Data, notes: Notes) -> dict[str, Data]:
    spec, found = experiment.spec, {}
    used = {name for _, text in texts(workload, "") for name in placeholders.names(text)}
    # A ConfigMap's text is parsed once it is filled in, so it gives numbers as Halvard does.
    places = {} if spec.trial_template.config_map else resource.text_only_places(workload)
    for index, parameter in enumerate(spec.parameters):
        name, path = names[parameter.name], f"spec.parameters[{index}]"
        place = places.get(f"$({name})")
        found[parameter.name] = space.convert(parameter, name, spec.algorithm.algorithm_name, bool(place), path, notes)
        if place and "values" not in found[parameter.name]:
            notes.add(place, "gets a number, where Katib wrote it as a string")
        if name not in used:
            notes.add(path, f"{parameter.name} never reaches the program, as no placeholder stands for it")
        elif name != parameter.name.lstrip("-"):
            notes.add(path, f"{parameter.name} is now called {name}")
    return found


def _metadata(experiment: Experiment, notes: Notes) -> Data:
    metadata = experiment.metadata
    for name in sorted((metadata.model_extra or {}).keys() - _OF_THE_SERVER):
        notes.add(f"metadata.{name}", "is left out")
    if labels := [label for label in metadata.labels or {} if label != trial.QUEUE]:
        notes.add("metadata.labels", f"stay on the Study, where Katib put them on the pods too: {', '.join(labels)}")
    annotations = {key: value for key, value in (metadata.annotations or {}).items() if key != _LAST_APPLIED}
    kept = {"name": metadata.name, "namespace": metadata.namespace, "labels": metadata.labels or None}
    return _given(kept | {"annotations": annotations or None})


def _given(fields: dict[str, Any]) -> Data:
    return {name: value for name, value in fields.items() if value is not None}


def _checked(study: Data) -> Data:
    try:
        parse_study(study, on_cluster=True)
    except InvalidStudyError as error:
        lines = (f"as a Study, {line}" for line in str(error).splitlines())
        raise InvalidStudyError("\n".join(lines)) from error
    return study
