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
        """Installs it, or changes it to exactly these values, and waits until it is ready.

        Unless they say otherwise it has one replica, which starts sooner. `replicas=None` gives the chart's number.
        """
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
            input=json.dumps({key: value for key, value in ({"replicas": 1} | values).items() if value is not None}),
        )
        if values.get("replicas") != 0:
            self._settle()
        self.values = values

    def upgrade(self, image: str) -> None:
        """As docs/install.md says to."""
        self.values = None
        self._helm("upgrade", CHART, "--reset-then-reuse-values", f"--set=image.tag={image.rpartition(':')[2]}")
        self._settle()

    def uninstall(self) -> None:
        self.values = None
        self._helm("uninstall", "--ignore-not-found")
        eventually(lambda: not self.pods())  # Helm does not wait for them
        # The leader lost its rights before it could let go, and the next install would wait for that.
        self.cluster.kubectl("delete", "lease", self.name, "--namespace", self.namespace, "--ignore-not-found")

    def restart(self) -> None:
        """Replaces the operator's pods, and waits until a new one leads."""
        for verb in ("restart", "status"):
            self.cluster.kubectl("rollout", verb, f"deployment/{self.name}", "--namespace", self.namespace)
        self._settle()

    def pods(self) -> list[dict[str, Any]]:
        return self.cluster.items("pods", self.namespace)

    def leader(self) -> str | None:
        """The pod that holds the Lease."""
        leases = self.cluster.items("leases", self.namespace)
        return leases[0]["spec"].get("holderIdentity") if leases else None

    def log(self) -> str:
        selector = f"--selector=app.kubernetes.io/instance={self.name}"
        arguments = [selector, "--namespace", self.namespace, "--prefix", "--tail=200"]
        result = self.cluster.kubectl("logs", *arguments, check=False)
        return result.stdout + result.stderr

    def _settle(self) -> None:
        """A new pod is ready while the old one still leads."""

        def staying() -> list[str]:
            return [pod["metadata"]["name"] for pod in self.pods() if "deletionTimestamp" not in pod["metadata"]]

        eventually(lambda: self.leader() in staying())

    def _helm(self, verb: str, *args: object, input: str | None = None) -> None:
        self.cluster.helm(verb, self.name, *args, "--namespace", self.namespace, "--wait", input=input)
