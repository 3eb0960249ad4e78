"""The operator, installed from the chart."""

import json
from typing import Any

from tests.support.cluster.cluster import Cluster, eventually
from tests.support.cluster.tools import REPOSITORY

CHART = REPOSITORY / "helm/halvard"


class Release:
    """Its namespace enforces restricted Pod Security, so every install shows that the operator meets it."""

    name = namespace = "halvard"

    def __init__(self, cluster: Cluster, image: str) -> None:
        self.cluster = cluster
        self.image = image
        self.values: dict[str, Any] | None = None  # None unless it is known to be installed

    def install(self, **values: Any) -> None:
        """Installs it, or changes it to exactly these values, and waits until it is ready."""
        self.values = None
        metadata = {"name": self.namespace, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}
        self.cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        tag = self.image.rpartition(":")[2]
        self._helm(
            "upgrade",
            CHART,
            "--install",
            "--values=-",
            f"--set=image.tag={tag}",
            "--take-ownership",  # of CRDs that another test applied with kubectl
            "--force-conflicts",
            "--timeout=3m",
            input=json.dumps(values),
        )
        self.values = values

    def uninstall(self) -> None:
        self.values = None
        self._helm("uninstall", "--ignore-not-found")
        eventually(lambda: not self.cluster.items("pods", self.namespace))  # Helm does not wait for them

    def restart(self) -> None:
        """Replaces the operator's pod, and waits until the new one is ready."""
        for verb in ("restart", "status"):
            self.cluster.kubectl("rollout", verb, f"deployment/{self.name}", "--namespace", self.namespace)

    def log(self) -> str:
        arguments = [f"deployment/{self.name}", "--namespace", self.namespace, "--tail=200"]
        result = self.cluster.kubectl("logs", *arguments, check=False)
        return result.stdout + result.stderr

    def _helm(self, verb: str, *args: object, input: str | None = None) -> None:
        self.cluster.helm(verb, self.name, *args, "--namespace", self.namespace, "--wait", input=input)
