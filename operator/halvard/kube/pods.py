"""Builds a trial's pod. Where the study's `podTemplate` speaks, it wins over these defaults."""

import copy
import hashlib
import json

from halvard.api import names
from halvard.api.base import GROUP
from halvard.api.study import Study
from halvard.api.tasks import STORAGE_MOUNT as STORAGE_MOUNT
from halvard.api.template import CONTAINER, TrialTemplate
from halvard.control.assignment import fixed_env
from halvard.kube import bundle, children
from halvard.kube.api import Body
from halvard.kube.confinement import Confinement, confine
from halvard_trial.protocol import PORT, TOKEN_HASH_VARIABLE

GPU = "nvidia.com/gpu"
SHAPE = f"{GROUP}/shape"
SLOTS = f"{GROUP}/slots"
WORKER_MOUNT = "/halvard/worker"
PYTHON = "python3"
WORKER_COMMAND = (PYTHON, f"{WORKER_MOUNT}/{bundle.FILE}")
QUEUE_LABEL = "kueue.x-k8s.io/queue-name"
GRACE = 10  # seconds; the worker needs six at most, and a sidecar that ignores SIGTERM takes them all


def trial_directory(study: Study, number: int) -> str:
    return f"{STORAGE_MOUNT}/{names.stem(study.metadata)}/trials/{number}"


def shape(study: Study) -> str:
    """Differs once an edit, or an upgrade with another worker, has left a pod out of date."""
    described = json.dumps([study.spec.dump()["trial"], bundle.digest()], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()[:10]


def shape_of(pod: Body) -> str | None:
    return dict[str, str](pod["metadata"].get("annotations", {})).get(SHAPE)


def slots(pod: Body) -> int:
    return int(pod["metadata"].get("annotations", {}).get(SLOTS, 1))


def metadata(study: Study, name: str, theirs: Body) -> Body:
    own = children.metadata(study.metadata, name)
    queue = study.spec.trial and study.spec.trial.queue
    own["labels"] = theirs.get("labels", {}) | ({QUEUE_LABEL: queue} if queue else {}) | own["labels"]
    return own | {"annotations": theirs.get("annotations", {}) | {SHAPE: shape(study)}}


def trial_pod(study: Study, name: str, program: Body) -> Body:
    """`program` has the `command`, `args` and `env` of the container that trains, which comes first."""
    assert study.spec.trial
    template = copy.deepcopy(study.spec.trial.pod_template or {})
    own = metadata(study, name, template.get("metadata", {}))
    own["annotations"].setdefault("kubectl.kubernetes.io/default-container", CONTAINER)
    spec = template.get("spec", {}) | {"restartPolicy": "Never"}
    spec.setdefault("enableServiceLinks", False)
    if "serviceAccountName" not in spec:
        spec.setdefault("automountServiceAccountToken", False)
    container = _container(study.spec.trial, program)
    spec["containers"] = [container, *(other for other in spec.get("containers", []) if other["name"] != CONTAINER)]
    # The runtime's 64 MB is too little for PyTorch's data loaders. This is bounded by the pod's memory limit.
    mount(spec, container, "shm", "/dev/shm", {"emptyDir": {"medium": "Memory"}})
    if GPU in container["resources"].get("limits", {}):
        append(spec, "tolerations", {"key": GPU, "operator": "Exists", "effect": "NoSchedule"})
    return {"apiVersion": "v1", "kind": "Pod", "metadata": own, "spec": spec}


def worker_pod(
    study: Study, name: str, token_hash: str, confinement: Confinement = Confinement.NONE, slots: int = 1
) -> Body:
    env = [*(variable.dump() for variable in fixed_env(study.spec)), {"name": TOKEN_HASH_VARIABLE, "value": token_hash}]
    pod = trial_pod(study, name, {"command": [*WORKER_COMMAND, f"--slots={slots}"], "env": env})
    pod["metadata"]["annotations"][SLOTS] = str(slots)
    spec, container = pod["spec"], pod["spec"]["containers"][0]
    spec.setdefault("terminationGracePeriodSeconds", GRACE)
    for slot in range(slots):  # the chart's PodMonitor goes by these names
        append(container, "ports", {"name": f"metrics-{slot}" if slot else "metrics", "containerPort": PORT + slot})
    mount_worker(study, spec, container)
    if mount_storage(study, spec, container)["name"] == "halvard-storage" and not study.spec.storage:
        container["command"].append("--scratch")
    confine(pod, confinement)
    return pod


def mount_worker(study: Study, spec: Body, container: Body) -> None:
    mount(spec, container, "worker", WORKER_MOUNT, {"configMap": {"name": bundle.name(study.metadata)}})


def mount_storage(study: Study, spec: Body, container: Body) -> Body:
    storage = study.spec.storage
    source: Body = {"persistentVolumeClaim": storage.dump()} if storage else {"emptyDir": {}}
    return mount(spec, container, "storage", STORAGE_MOUNT, source)


def mount(spec: Body, container: Body, name: str, at: str, source: Body) -> Body:
    """Gives what is mounted there, which is the user's own volume if there was one."""
    mounts: list[Body] = container.setdefault("volumeMounts", [])
    if not any(each.get("mountPath") == at for each in mounts):
        append(spec, "volumes", {"name": f"halvard-{name}", **source})
        mounts.append({"name": f"halvard-{name}", "mountPath": at})
    return next(each for each in mounts if each.get("mountPath") == at)


def append(owner: Body, key: str, *items: Body) -> None:
    owner[key] = [*owner.get(key, []), *items]


def _container(trial: TrialTemplate, program: Body) -> Body:
    container: Body = copy.deepcopy(trial.container) | {"name": CONTAINER}
    given = {"image": trial.image, "workingDir": trial.working_dir} | program
    container |= {key: value for key, value in given.items() if value and key != "env"}
    container.setdefault("terminationMessagePolicy", "FallbackToLogsOnError")
    append(container, "env", *program["env"])
    container["resources"] = container.get("resources", {}) | copy.deepcopy(trial.resources or {})
    if trial.gpus:
        for kind in ("requests", "limits"):
            container["resources"].setdefault(kind, {})[GPU] = str(trial.gpus)
    return container
