"""Which pods are a workload's, and which of their containers report."""

import re
from typing import Any

from halvard.api.base import GROUP
from halvard.api.template import CONTAINER, TrialTemplate
from halvard.api.workload import KINDS, PrimaryPod
from halvard_trial import placeholders

WORKLOAD_LABEL = f"{GROUP}/workload"
READER = "halvard-metrics"
# A pod that has one of these labels with another value is one of the rest.
_FIRST = ("batch.kubernetes.io/job-completion-index", "jobset.sigs.k8s.io/job-index", f"{GROUP}/rank")


class Roles:
    def __init__(self, trial: TrialTemplate, workload: str, kind: str) -> None:
        self._trial, self._workload = trial, workload
        self._primary = trial.primary_pod or PrimaryPod()
        self.kind = KINDS.get(kind)
        self._is_pipeline = bool(self.kind and self.kind.pipeline)
        labels = self._primary.labels or {}
        self._labels = {key: placeholders.expand(text, {"trial.workload": workload}) for key, text in labels.items()}

    @property
    def selector(self) -> str:
        naming = (f"{key}={value}" for key, value in self._labels.items() if self._workload in value)
        if self.kind:
            return f"{self.kind.owner_label}={self._workload}"
        return next(naming, f"{WORKLOAD_LABEL}={self._workload}")

    def primaries(self, pods: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The oldest first. Outside a pipeline there is one, after any failed ones that it replaces."""
        found = (pod for pod in pods if self._is_primary(pod["metadata"].get("labels", {})) and self.containers(pod))
        ordered = sorted(found, key=lambda pod: (pod["metadata"]["creationTimestamp"], pod["metadata"]["name"]))
        sound = (index for index, pod in enumerate(ordered) if pod.get("status", {}).get("phase") != "Failed")
        return ordered if self._is_pipeline else ordered[: next(sound, len(ordered)) + 1]

    def containers(self, pod: dict[str, Any]) -> list[dict[str, Any]]:
        containers: list[dict[str, Any]] = pod["spec"]["containers"]
        if wanted := self._primary.container if self._trial.resource else CONTAINER:
            return [container for container in containers if container.get("name") == wanted]
        usual = self.kind.container if self.kind else ""
        found = [container for container in containers if usual and container.get("name", "").startswith(usual)]
        return found if self._is_pipeline else found or containers[:1]  # a pipeline has helper pods too

    def _is_primary(self, labels: dict[str, str]) -> bool:
        if self._labels:
            return self._labels.items() <= labels.items()
        if "training.kubeflow.org/job-name" in labels:
            replicas = (self._trial.resource or {}).get("spec", {}).get("pytorchReplicaSpecs")
            if replicas and "Master" not in replicas:  # an elastic one has only workers
                return labels.get("training.kubeflow.org/replica-index") == "0"
            return labels.get("training.kubeflow.org/job-role") in ("master", "launcher")
        replicated_job = labels.get("jobset.sigs.k8s.io/replicatedjob-name")
        return all(labels.get(key, "0") == "0" for key in _FIRST) and replicated_job in (None, self._leading_job())

    def _leading_job(self) -> str:
        """In a JobSet, or the one that a TrainJob makes."""
        spec = (self._trial.resource or {}).get("spec", {})
        if re.search("mpi|deepspeed|mlx", spec.get("runtimeRef", {}).get("name", "")):
            return "launcher"
        first = (spec.get("replicatedJobs") or [{}])[0].get("name", "node")
        return str(spec.get("coordinator", {}).get("replicatedJob", first))
