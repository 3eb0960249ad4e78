"""Any other workload as `trial.resource`, with only what differs from its kind's defaults."""

import re

from halvard.api.workload import KINDS, Sign, kind_name, pod_templates, takes_text, texts
from halvard.katib.experiment import Data, TrialTemplate, at
from halvard.katib.notes import Notes, refusal
from halvard.katib.template import PATH, rewritten

_CONDITION = re.compile(r'status\.conditions\.#\(type==?"([^"]+)"\)#\|#\(status==?"(True|False)"\)#')
_FIELD = re.compile(r'(status(?:\.\w+)*)\.\[@this\]\.#\((\w+(?:\.\w+)*)==?"([^"]+)"\)#')
_USUAL_PODS = (
    {"training.kubeflow.org/job-role": "master"},
    {"jobset.sigs.k8s.io/replicatedjob-name": "node", "batch.kubernetes.io/job-completion-index": "0"},
)


def signs(workload: Data, template: TrialTemplate) -> Data:
    kind, found = KINDS.get(kind_name(workload)), {}
    for ours, theirs, text, usual in (
        ("succeededWhen", "successCondition", template.success_condition, kind and kind.succeeded),
        ("failedWhen", "failureCondition", template.failure_condition, kind and kind.failed),
    ):
        if not (text or usual):
            raise refusal(f"{PATH}.{theirs}", f"is needed for a {workload['kind']}; add it")
        sign = _sign(text, f"{PATH}.{theirs}") if text else usual
        if sign and not (usual and _is_within(sign, usual)):
            found[ours] = sign.model_dump(exclude_defaults=True)
    return found


def _sign(text: str, field: str) -> Sign:
    text = re.sub(r"\s*(==?)\s*", r"\1", text.strip())
    if match := _CONDITION.fullmatch(text):
        return Sign(condition=match[1], status="True" if match[2] == "True" else "False")
    if match := _FIELD.fullmatch(text):
        return Sign(field=f"{match[1]}.{match[2]}", values=[match[3]])
    raise refusal(
        field,
        'is GJSON that has no equivalent; write it as status.conditions.#(type=="T")#|#(status=="True")# '
        'or status.[@this].#(phase=="P")#',
    )


def _is_within(sign: Sign, usual: Sign) -> bool:
    return sign == usual or bool(sign.field == usual.field and set(sign.values or [""]) <= set(usual.values or []))


def text_only_places(workload: Data) -> dict[str, str]:
    """The paths of the strings that would turn into numbers if they were a placeholder. Quantities take either."""
    places = ((text, path, re.findall(r"\.([^.[]+)", path)) for path, text in texts(workload, f"{PATH}.trialSpec"))
    return {text: path for text, path, keys in places if not takes_text(keys) and "resources" not in keys}


def as_resource(workload: Data, template: TrialTemplate, notes: Notes) -> Data:
    kind, name = KINDS.get(kind_name(workload)), template.primary_container_name
    usual = {kind.container} if kind and kind.container else set()
    firsts = [pod["spec"]["containers"] for pod in pod_templates(workload)]
    usual = usual or {str(at(each[0], "name")) for each in firsts if isinstance(each, list)}
    labels = template.primary_pod_labels
    primary = {
        "labels": None if kind and kind.container and labels in _USUAL_PODS else labels,
        "container": None if usual == {name} else name,
    }
    several = workload["kind"] == "Job" and at(workload, "spec", "parallelism") not in (None, 1)
    if several or "worker" in map(str.lower, labels.values()):
        notes.add(PATH, "where several pods match, one of them reports, and Katib collected from them all")
    # Katib gives a trial and its workload one name, and a pod's host name is made from the workload's.
    resource = rewritten(workload, lambda text: text.replace("$(trial.name)", "$(trial.workload)"))
    return {"resource": resource, "primaryPod": {key: value for key, value in primary.items() if value} or None}
