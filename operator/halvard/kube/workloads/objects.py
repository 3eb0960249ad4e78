"""Builds the objects of one run: the user's `resource`, or else a pod for each node."""

import copy
import dataclasses
import json
from pathlib import PurePosixPath

from halvard.api import names
from halvard.api.base import GROUP
from halvard.api.cause import Cause
from halvard.api.study import Study
from halvard.api.template import TrialTemplate
from halvard.api.workload import kind_name, pod_templates
from halvard.control import nodes
from halvard.control.ports import CannotRunError
from halvard.kube import children, pods
from halvard.kube.api import Body
from halvard.kube.confinement import Confinement, confine
from halvard.kube.workloads.filling import filled, for_kubelet
from halvard.kube.workloads.roles import READER, WORKLOAD_LABEL, Roles
from halvard_trial import placeholders
from halvard_trial.protocol import Assignment

RUN = f"{GROUP}/run"
RANK_LABEL = f"{GROUP}/rank"
POD_GROUP_LABEL = "kueue.x-k8s.io/pod-group-name"
POD_GROUP_SIZE = "kueue.x-k8s.io/pod-group-total-count"
POD_GROUP_RETRIES = "kueue.x-k8s.io/retriable-in-group"
CLEANUPS = ("ttlSecondsAfterFinished", "ttlStrategy", "podGC", "cleanPodPolicy")
GRACE = 5  # seconds, as under a worker. A program that is process 1 and has no handler ignores SIGTERM.


@dataclasses.dataclass(frozen=True)
class Blueprint:
    study: Study
    trial: TrialTemplate
    assignment: Assignment
    name: str
    reader_image: str | None

    def resource(self) -> Body:
        body: Body = filled(self.trial.resource, self.assignment, self.name)
        body.pop("status", None)
        spec, kind = body.get("spec", {}), kind_name(body)
        for owner in (spec, spec.get("runPolicy", {})):
            for cleanup in CLEANUPS:  # it is deleted once its log has been read
                owner.pop(cleanup, None)
        if kind == "Job.batch" and "backoffLimitPerIndex" not in spec:
            spec.setdefault("backoffLimit", 0)
        for template in pod_templates(body):
            self._adapt(template, kind, reports=True)
        theirs = body.get("metadata", {})
        body["metadata"] = pods.metadata(self.study, self.name, theirs)
        self._mark(body)
        if self.trial.queue and kind == "Workflow.argoproj.io":  # Kueue admits its pods one by one
            spec.setdefault("podMetadata", {}).setdefault("labels", {})[pods.QUEUE_LABEL] = self.trial.queue
        return body

    def pod(self, rank: int, confinement: Confinement, master: str = "$(POD_IP)") -> Body:
        """Rank 0 calls itself by its own address, since not every network lets a pod reach itself by a Service."""
        trial = self.trial
        own = {"command": trial.command, "args": trial.args, "env": [variable.dump() for variable in trial.env or []]}
        own = filled(own, self.assignment, self.name)
        if trial.nodes > 1:
            told = nodes.variables(rank, trial.nodes, trial.gpus, master)
            own_address = {"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}
            own["env"][:0] = [own_address, *({"name": name, "value": value} for name, value in told.items())]
        pod = pods.trial_pod(self.study, f"{self.name}-{rank}" if rank else self.name, own)
        if trial.nodes > 1:
            pod["metadata"]["labels"][RANK_LABEL] = str(rank)
        if trial.nodes > 1 and trial.queue:  # so that all are admitted, or none
            pod["metadata"]["labels"][POD_GROUP_LABEL] = self.name
            pod["metadata"]["annotations"][POD_GROUP_SIZE] = str(trial.nodes)
            pod["metadata"]["annotations"][POD_GROUP_RETRIES] = "false"  # or Kueue keeps the quota for replacements
        self._adapt(pod, "Pod", reports=rank == 0)
        self._mark(pod)
        confine(pod, confinement)
        return pod

    def service(self, first: Body) -> Body:
        """It gives rank 0 an address before any pod is scheduled, with no need for DNS, and goes with that pod."""
        owner = {"apiVersion": "v1", "kind": "Pod", "name": self.name, "uid": first["metadata"]["uid"]}
        return {
            "metadata": children.metadata(self.study.metadata, self.name) | {"ownerReferences": [owner]},
            "spec": {
                "selector": {WORKLOAD_LABEL: self.name, RANK_LABEL: "0"},
                "ports": [{"name": "tcp-rendezvous", "port": nodes.PORT}],
                "publishNotReadyAddresses": True,
            },
        }

    def _mark(self, body: Body) -> None:
        body["metadata"]["labels"][WORKLOAD_LABEL] = self.name
        body["metadata"]["annotations"][RUN] = self.assignment.run

    def _adapt(self, template: Body, kind: str, *, reports: bool) -> None:
        labels = template.setdefault("metadata", {}).setdefault("labels", {})
        labels |= names.labels(self.study.metadata) | {WORKLOAD_LABEL: self.name}
        spec, source = template["spec"], self.trial.metrics
        spec.setdefault("terminationGracePeriodSeconds", GRACE + round(source.last_wait if source else 0))
        for container in Roles(self.trial, self.name, kind).containers(template)[:1]:
            pods.append(container, "env", *_missing(container, PYTHONUNBUFFERED="1"))
            self._mount_directory(spec, container)
            if reports and source and not source.is_output:
                self._add_reader(spec, container)

    def _mount_directory(self, spec: Body, container: Body) -> None:
        """Mounting the trial's directory by itself has the kubelet create it."""
        directory = PurePosixPath(self.assignment.directory)
        volume = pods.mount_storage(self.study, spec, container)
        below = PurePosixPath(volume.get("subPath", ""), directory.relative_to(pods.STORAGE_MOUNT))
        pods.append(container, "volumeMounts", volume | {"mountPath": str(directory), "subPath": str(below)})

    def _add_reader(self, spec: Body, container: Body) -> None:
        """A sidecar prints what is not in the output. The kubelet starts it before the program and stops it after."""
        if folder := metrics_folder(self.trial):
            folder = placeholders.expand(folder, placeholders.values_of(self.assignment, self.assignment.start))
            if not any(PurePosixPath(folder).is_relative_to(mount["mountPath"]) for mount in container["volumeMounts"]):
                pods.mount(spec, container, "metrics", folder, {"emptyDir": {}})
        orders = dataclasses.replace(self.assignment, command=[], env={})
        shared = ("env", "envFrom", "volumeMounts", "securityContext")
        reader = {key: copy.deepcopy(container[key]) for key in shared if key in container} | {
            "name": READER,
            "image": self.reader_image or container.get("image"),
            "command": [*pods.WORKER_COMMAND, "--relay", for_kubelet(json.dumps(vars(orders)))],
            "restartPolicy": "Always",
            "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}, "limits": {"cpu": "1", "memory": "256Mi"}},
        }
        pods.mount_worker(self.study, spec, reader)
        pods.append(spec, "initContainers", reader)


def metrics_folder(trial: TrialTemplate) -> str | None:
    """What the program and its reader share. Raises CannotRunError if that would hide the program's own files."""
    if not (trial.metrics and trial.metrics.path):
        return None
    path = PurePosixPath(trial.metrics.path)
    folder = path.parent if trial.metrics.file else path
    if str(folder).startswith("$(trial.directory)") or (
        folder.is_absolute() and str(folder) not in ("/", trial.working_dir)
    ):
        return str(folder)
    message = f"With no worker in the pod, spec.trial.metrics needs a folder of its own, and {path} has none."
    raise CannotRunError(Cause("InvalidWorkload", f"{message} Use one such as /metrics, or $(trial.directory)."))


def _missing(container: Body, **variables: str) -> list[Body]:
    given = {variable.get("name") for variable in container.get("env", [])}
    return [{"name": name, "value": value} for name, value in variables.items() if name not in given]
