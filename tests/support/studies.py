"""Small studies for an image with nothing but Python."""

from typing import Any

from tests.support.cluster import Cluster

Manifest = dict[str, Any]


def study(name: str, trial: Manifest, **spec: Any) -> Manifest:
    """Minimises `loss` over `x`, in three trials unless `spec` says otherwise."""
    defaults = {
        "objectives": [{"metric": "loss", "direction": "minimize"}],
        "parameters": [{"name": "x", "type": "float", "min": 1, "max": 2}],
        "search": {"sampler": "random"},
        "budget": {"trials": 3},
    }
    return {
        "apiVersion": "halvard.dev/v1alpha1",
        "kind": "Study",
        "metadata": {"name": name},
        "spec": defaults | spec | {"trial": trial},
    }


def command(image: str, seconds: float = 0) -> Manifest:
    """A trial that prints `x` as its loss, then lingers."""
    return {"image": image, "command": ["python3", "-c", f"print('loss=$(x)'); import time; time.sleep({seconds})"]}


def function(cluster: Cluster, namespace: str, image: str, source: str) -> Manifest:
    """A trial that calls `main` in `source`, which reaches its pod in a ConfigMap."""
    cluster.kubectl("create", "configmap", "code", "--namespace", namespace, f"--from-literal=train.py={source}")
    pod = {
        "containers": [{"name": "trial", "volumeMounts": [{"name": "code", "mountPath": "/code"}]}],
        "volumes": [{"name": "code", "configMap": {"name": "code"}}],
    }
    return {"image": image, "function": "train:main", "workingDir": "/code", "podTemplate": {"spec": pod}}


def finish(cluster: Cluster, namespace: str, name: str) -> list[Manifest]:
    """Waits until the study is complete, and returns its trials in order."""
    cluster.wait(f"study/{name}", "Complete", namespace)
    trials = cluster.items("trials", namespace, f"--selector=halvard.dev/study={name}")
    return sorted(trials, key=lambda trial: trial["spec"]["number"])


def phases(trials: list[Manifest]) -> list[str]:
    return [trial["status"]["phase"] for trial in trials]
