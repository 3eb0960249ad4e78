"""Builds a worker's pod. Where the study's `podTemplate` speaks, it wins over these defaults."""

import copy
import hashlib
import json
from enum import IntEnum

from halvard.api import names
from halvard.api.base import GROUP
from halvard.api.study import Study
from halvard.api.template import CONTAINER, TrialTemplate
from halvard.control.assignment import fixed_env
from halvard.kube import bundle, children
from halvard.kube.api import Body
from halvard_trial.protocol import PORT, TOKEN_HASH_VARIABLE

GPU = "nvidia.com/gpu"
SHAPE = f"{GROUP}/shape"
SLOTS = f"{GROUP}/slots"
WORKER_MOUNT = "/halvard/worker"
STORAGE_MOUNT = "/halvard/storage"
PYTHON = "python3"
NOBODY = 65532
GRACE = 10  # seconds; the worker needs six at most, and a sidecar that ignores SIGTERM takes them all


class Confinement(IntEnum):
    """A pod runs as its image says, and is confined only as far as its namespace demands."""

    NONE = 0
    RESTRICTED = 1  # meets restricted Pod Security
    NOT_ROOT = 2  # does so with an image that would run as root


def trial_directory(study: Study, number: int) -> str:
    return f"{STORAGE_MOUNT}/{names.stem(study.metadata)}/trials/{number}"


def shape(study: Study) -> str:
    """Differs once an edit has left a pod out of date."""
    return hashlib.sha256(json.dumps(study.spec.dump()["trial"], sort_keys=True).encode()).hexdigest()[:10]


def shape_of(pod: Body) -> str | None:
    return dict[str, str](pod["metadata"].get("annotations", {})).get(SHAPE)


def slots(pod: Body) -> int:
    return int(pod["metadata"].get("annotations", {}).get(SLOTS, 1))


def worker_pod(
    study: Study, name: str, token_hash: str, confinement: Confinement = Confinement.NONE, slots: int = 1
) -> Body:
    assert study.spec.trial
    template = copy.deepcopy(study.spec.trial.pod_template or {})
    own, theirs = children.metadata(study.metadata, name), template.get("metadata", {})
    own["labels"] = theirs.get("labels", {}) | own["labels"]
    own["annotations"] = {"kubectl.kubernetes.io/default-container": CONTAINER} | theirs.get("annotations", {})
    own["annotations"] |= {SHAPE: shape(study), SLOTS: str(slots)}
    spec = template.get("spec", {}) | {"restartPolicy": "Never"}
    spec.setdefault("enableServiceLinks", False)
    spec.setdefault("terminationGracePeriodSeconds", GRACE)
    if "serviceAccountName" not in spec:
        spec.setdefault("automountServiceAccountToken", False)
    container = _container(study, study.spec.trial, token_hash, slots)
    spec["containers"] = [container, *(other for other in spec.get("containers", []) if other["name"] != CONTAINER)]
    _mount_volumes(study, spec, container)
    if GPU in container["resources"].get("limits", {}):
        _append(spec, "tolerations", {"key": GPU, "operator": "Exists", "effect": "NoSchedule"})
    _confine(spec, container, confinement)
    return {"apiVersion": "v1", "kind": "Pod", "metadata": own, "spec": spec}


def _container(study: Study, trial: TrialTemplate, token_hash: str, slots: int) -> Body:
    container: Body = copy.deepcopy(trial.container) | {
        "name": CONTAINER,
        "command": [PYTHON, f"{WORKER_MOUNT}/{bundle.FILE}", f"--slots={slots}"],
    }
    container |= {key: value for key, value in (("image", trial.image), ("workingDir", trial.working_dir)) if value}
    container.setdefault("terminationMessagePolicy", "FallbackToLogsOnError")
    for slot in range(slots):  # the chart's PodMonitor goes by these names
        _append(container, "ports", {"name": f"metrics-{slot}" if slot else "metrics", "containerPort": PORT + slot})
    _append(container, "env", *(variable.dump() for variable in fixed_env(study.spec)))
    _append(container, "env", {"name": TOKEN_HASH_VARIABLE, "value": token_hash})
    container["resources"] = container.get("resources", {}) | copy.deepcopy(trial.resources or {})
    if trial.gpus:
        for kind in ("requests", "limits"):
            container["resources"].setdefault(kind, {})[GPU] = str(trial.gpus)
    return container


def _mount_volumes(study: Study, spec: Body, container: Body) -> None:
    storage = study.spec.storage
    volumes = {
        "worker": (WORKER_MOUNT, {"configMap": {"name": bundle.name(study.metadata)}}),
        "storage": (STORAGE_MOUNT, {"persistentVolumeClaim": storage.dump()} if storage else {"emptyDir": {}}),
        # The runtime's 64 MB is too little for PyTorch's data loaders. This is bounded by the pod's memory limit.
        "shm": ("/dev/shm", {"emptyDir": {"medium": "Memory"}}),
    }
    taken = {mount.get("mountPath") for mount in container.get("volumeMounts", [])}
    if not storage and STORAGE_MOUNT not in taken:
        container["command"].append("--scratch")
    for name, (mount_path, source) in volumes.items():
        if mount_path not in taken:
            _append(spec, "volumes", {"name": f"halvard-{name}", **source})
            _append(container, "volumeMounts", {"name": f"halvard-{name}", "mountPath": mount_path})


def _confine(spec: Body, container: Body, confinement: Confinement) -> None:
    if confinement >= Confinement.RESTRICTED:
        _default_security(spec, runAsNonRoot=True, seccompProfile={"type": "RuntimeDefault"})
        for each in (*spec["containers"], *spec.get("initContainers", [])):
            _default_security(each, allowPrivilegeEscalation=False, capabilities={"drop": ["ALL"]})
    if confinement >= Confinement.NOT_ROOT:
        _default_security(spec, runAsUser=NOBODY)
        # The image has no such user, and libraries look for a name and a home to keep their caches in.
        container["env"][:0] = [{"name": "HOME", "value": "/tmp"}, {"name": "USER", "value": "halvard"}]


def _default_security(owner: Body, **defaults: object) -> None:
    owner["securityContext"] = defaults | owner.get("securityContext", {})


def _append(owner: Body, key: str, *items: Body) -> None:
    owner[key] = [*owner.get(key, []), *items]
