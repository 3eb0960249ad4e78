"""Stands in for the controllers that cannot be installed here.

The objects are real, and so are their pods. Only the labels and the statuses are written by this code, as each
project's documentation and source describe them.
"""

from typing import Any, NamedTuple

from tests.support.scenes import Scene
from tests.support.studies import Manifest


def condition(kind: str, status: str = "True") -> Manifest:
    return {
        "conditions": [{"type": "Created", "status": "True"}, {"type": kind, "status": status, "message": "said so"}]
    }


def replicas(*roles: str) -> Manifest:
    return {role: {"replicas": 1, "template": "TEMPLATE"} for role in roles}


def training(role: str | None, replica: str) -> Manifest:
    labels = {"job-name": "NAME", "replica-type": replica, "replica-index": "0"} | ({"job-role": role} if role else {})
    return {f"training.kubeflow.org/{key}": value for key, value in labels.items()}


def job_set(replicated_job: str, index: str) -> Manifest:
    labels = {"jobset-name": "NAME", "replicatedjob-name": replicated_job, "job-index": "0"}
    return {f"jobset.sigs.k8s.io/{key}": value for key, value in labels.items()} | {
        "batch.kubernetes.io/job-completion-index": index
    }


class Kind(NamedTuple):
    api_version: str
    kind: str
    spec: Manifest  # with TEMPLATE for a pod's template, and CONTAINER for a container
    container: str
    primary: Manifest  # the labels of its pods, with NAME for its name
    others: list[Manifest]
    succeeded: Manifest
    failed: Manifest

    @property
    def plural(self) -> str:
        return f"{self.kind.lower()}s.{self.api_version.partition('/')[0]}"

    def crd(self) -> Manifest:
        group, version = self.api_version.split("/")
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        served = {"name": version, "served": True, "storage": True, "schema": schema, "subresources": {"status": {}}}
        names = {"kind": self.kind, "plural": self.plural.partition(".")[0]}
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": self.plural, "annotations": {"api-approved.kubernetes.io": "unapproved, a test"}},
            "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": [served]},
        }

    def resource(self, container: Manifest) -> Manifest:
        container = container | {"name": self.container}
        parts = {"CONTAINER": container, "TEMPLATE": {"spec": {"containers": [container]}}}
        return {"apiVersion": self.api_version, "kind": self.kind, "spec": _replaced(self.spec, parts)}

    def start_pods(self, scene: Scene, workload: Manifest) -> str:
        """Gives the name of the primary one. The others, which are older, print a loss that must not be read."""
        name, uid = workload["metadata"]["name"], workload["metadata"]["uid"]
        owner = {"apiVersion": self.api_version, "kind": self.kind, "name": name, "uid": uid}
        given = next(_containers(workload["spec"]))
        container = {"name": self.container, "image": given["image"], "command": given["command"]}
        decoy = container | {"command": ["echo", "loss=99"]}
        pods = [
            {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": {
                    "name": f"{name}-{number}",
                    "labels": _replaced(labels, {"NAME": name}),
                    "ownerReferences": [owner],
                },
                "spec": {"restartPolicy": "Never", "containers": [container if labels is self.primary else decoy]},
            }
            for number, labels in enumerate([self.primary, *self.others])
        ]
        scene.cluster.apply({"apiVersion": "v1", "kind": "List", "items": pods}, scene.namespace)
        return f"{name}-0"


def _replaced(value: Any, parts: Manifest) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(item, parts) for key, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, parts) for item in value]
    return parts.get(value, value)


def _containers(value: Any) -> Any:
    if isinstance(value, dict) and "image" in value:
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _containers(child)


FAILED = condition("Failed")
KINDS = [
    Kind(
        "jobset.x-k8s.io/v1alpha2",
        "JobSet",
        {"replicatedJobs": [{"name": "train", "template": {"spec": {"template": "TEMPLATE"}}}]},
        "main",
        job_set("train", "0"),
        [job_set("train", "1")],
        condition("Completed"),
        FAILED,
    ),
    Kind(
        "trainer.kubeflow.org/v1alpha1",
        "TrainJob",
        {"runtimeRef": {"name": "torch-distributed"}, "trainer": "CONTAINER"},
        "node",
        job_set("node", "0"),
        [job_set("dataset-initializer", "0")],
        condition("Complete"),
        FAILED,
    ),
    Kind(
        "kubeflow.org/v1",
        "PyTorchJob",
        {"pytorchReplicaSpecs": replicas("Master", "Worker")},
        "pytorch",
        training("master", "master"),
        [training(None, "worker")],
        condition("Succeeded"),
        FAILED,
    ),
    Kind(
        "kubeflow.org/v1",
        "TFJob",
        {"tfReplicaSpecs": replicas("Worker")},
        "tensorflow",
        training("master", "worker"),
        [],
        condition("Succeeded"),
        FAILED,
    ),
    Kind(
        "kubeflow.org/v2beta1",
        "MPIJob",
        {"mpiReplicaSpecs": replicas("Launcher", "Worker")},
        "mpi",
        training("launcher", "launcher"),
        [training("worker", "worker")],
        condition("Succeeded"),
        FAILED,
    ),
    Kind(
        "argoproj.io/v1alpha1",
        "Workflow",
        {"entrypoint": "train", "templates": [{"name": "train", "container": "CONTAINER"}]},
        "main",
        {"workflows.argoproj.io/workflow": "NAME"},
        [],
        {"phase": "Succeeded"},
        {"phase": "Error", "message": "said so"},
    ),
    Kind(
        "tekton.dev/v1",
        "PipelineRun",
        {"pipelineSpec": {"tasks": [{"name": "train", "taskSpec": {"steps": ["CONTAINER"]}}]}},
        "step-train",
        {"tekton.dev/pipelineRun": "NAME"},
        [],
        condition("Succeeded"),
        condition("Succeeded", "False"),
    ),
]
