"""What each trial runs."""

import re

from halvard.api.workload import texts
from halvard.katib import containers, job, resource, shell
from halvard.katib.experiment import Data, Experiment, at
from halvard.katib.notes import Notes
from halvard.katib.template import PATH

QUEUE = "kueue.x-k8s.io/queue-name"
_SET_FOR_EACH_TRIAL = ("name", "generateName", "namespace")


def convert(experiment: Experiment, workload: Data, parameters: list[Data], notes: Notes) -> Data:
    """`workload` has Halvard's placeholders, and is used up."""
    template = experiment.spec.trial_template
    names = {parameter["name"] for parameter in parameters} | {"trial.name"}
    odd = {p["name"] for p in parameters if not all(shell.is_word(str(value)) for value in p.get("values", []))}
    primaries = containers.primary(workload, template)
    for path, container in primaries.items():
        if experiment.spec.metrics_collector_spec.collector.kind != "PrometheusMetric":
            shell.unjoin(container, names - odd, path, notes)
    queue = _take_queue(workload) or (experiment.metadata.labels or {}).get(QUEUE)
    _tidy(workload, notes)
    signs = resource.signs(workload, template)
    pod_labels = at(workload, "spec", "template", "metadata", "labels")
    matches = all(at(pod_labels, key) == value for key, value in template.primary_pod_labels.items())
    may_be_plain = matches and not signs and f"{PATH}.trialSpec.spec.template.spec.containers[0]" in primaries
    command = job.as_command(workload, names, notes) if may_be_plain else None
    if template.retain:
        notes.add(f"{PATH}.retain", "finished pods are deleted; add storage to keep their output")
    if any(re.search(r"katib\.kubeflow\.org/(trial|experiment)|KATIB_TRIAL_NAME", t) for _, t in texts(workload, "")):
        notes.add(PATH, "Katib's labels and KATIB_TRIAL_NAME are no longer set; use $(trial.name)")
    return (command or resource.as_resource(workload, template, notes)) | signs | {"queue": queue}


def _take_queue(workload: Data) -> str | None:
    labels = at(workload, "metadata", "labels") or {}
    if QUEUE not in labels or "$(" in labels[QUEUE]:
        return None
    if at(workload, "spec", "suspend") is True:  # Kueue's webhook sets it
        del workload["spec"]["suspend"]
    return str(labels.pop(QUEUE))


def _tidy(workload: Data, notes: Notes) -> None:
    metadata = workload.get("metadata", {})
    for key in _SET_FOR_EACH_TRIAL:
        if metadata.pop(key, None):
            notes.add(f"{PATH}.trialSpec.metadata.{key}", "is left out, as each trial's workload gets its own")
    workload["metadata"] = {key: value for key, value in metadata.items() if value}
    for key in ("metadata", "status"):
        if not workload.get(key):
            workload.pop(key, None)
