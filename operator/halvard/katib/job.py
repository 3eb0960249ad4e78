"""A Job of one plain pod as a command, which starts sooner and also runs under `halvard run`."""

import copy

from halvard.api.template import CONTAINER
from halvard.api.workload import texts
from halvard.katib.experiment import Data, at
from halvard.katib.notes import Notes
from halvard.katib.template import PATH
from halvard_trial import placeholders

GPU = "nvidia.com/gpu"
_OF_A_TRIAL = ("image", "command", "args", "workingDir", "env", "resources")
_IMPLIED = {"parallelism": 1, "completions": 1, "completionMode": "NonIndexed", "suspend": False}
_CARRIED = ("template", "backoffLimit", "activeDeadlineSeconds", "ttlSecondsAfterFinished")


def as_command(job: Data, names: set[str], notes: Notes) -> Data | None:
    """None if the Job says anything that a command cannot. `names` are those that differ from trial to trial."""
    pod = copy.deepcopy(job["spec"]["template"])
    containers = pod["spec"]["containers"]
    if not (
        (job["apiVersion"], job["kind"]) == ("batch/v1", "Job")
        and job.keys() <= {"apiVersion", "kind", "spec"}
        and len(containers) == 1
        and all(key in _CARRIED or _IMPLIED.get(key) == value for key, value in job["spec"].items())
    ):
        return None
    container, spec = containers[0], pod["spec"]
    trial = {key: value for key in _OF_A_TRIAL if (value := container.pop(key, None))}
    name = container.pop("name", None)
    fixed = dict(texts([pod, job["spec"] | {"template": ""}, [trial.get(key) for key in ("image", "workingDir")]], ""))
    fixed |= texts([trial.get("resources"), [variable.get("valueFrom") for variable in trial.get("env", [])]], "env")
    if (
        not trial.keys() & {"command", "args", "env"}
        or any("$$" in text or names.intersection(placeholders.names(text)) for text in fixed.values())
        or any(path.endswith((".containerName", f"/{name}")) for path in fixed)  # it is about to be renamed
        or CONTAINER in (text for path, text in fixed.items() if ".initContainers[" in path)
    ):
        return None
    if spec.pop("restartPolicy", None) == "OnFailure" or job["spec"].get("backoffLimit"):
        notes.add(PATH, "a program that crashes now fails its trial at once, where the Job tried it again")
    if deadline := job["spec"].get("activeDeadlineSeconds"):
        trial["timeout"] = f"{deadline}s"
    _take_gpus(trial)
    spec["containers"] = [{"name": CONTAINER} | container] if container else []
    pod["spec"] = {key: value for key, value in spec.items() if value != []}
    return trial | {"podTemplate": {key: value for key, value in pod.items() if value} or None}


def _take_gpus(trial: Data) -> None:
    resources = trial.get("resources")
    limit = str(at(resources, "limits", GPU))
    if limit.isascii() and limit.isdigit() and len(limit) < 4 and str(at(resources, "requests", GPU) or limit) == limit:
        trial["gpus"] = int(limit)
        for kind in ("limits", "requests"):
            if at(resources, kind, GPU) is not None:
                del trial["resources"][kind][GPU]
        trial["resources"] = {kind: amounts for kind, amounts in trial["resources"].items() if amounts} or None
