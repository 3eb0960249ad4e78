"""The built-in trainers on a real cluster, from the Dockerfile's own image."""

import importlib.util
import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from tests.support.cluster import images, tools

EPOCHS = 6

# Once a trial has saved its second epoch, training waits until the test lets it go on.
SPACE = """
import pathlib, time
from torch import nn
from halvard_tasks.architecture.choices import Choice

HERE = pathlib.Path(__file__).parent

class Gate(nn.Module):
    def forward(self, images):
        while self.training and any(HERE.glob("*/trials/*/checkpoints/*-step-2-*")) and not (HERE / "s.go").exists():
            time.sleep(0.2)
        return images

def build(shape, classes):
    options = {f"conv{side}": nn.Conv2d(shape[0], 8, side, padding="same") for side in (1, 3)}
    head = nn.Linear(8 * shape[1] * shape[2], classes)
    return nn.Sequential(Gate(), Choice("first", options), nn.ReLU(), nn.Flatten(), head)
"""


def apply(scene, spec):
    spec = spec | {"parallelism": 2, "storage": {"claimName": "storage"}}
    study = {"apiVersion": "halvard.dev/v1alpha1", "kind": "Study", "metadata": {"name": scene.name}, "spec": spec}
    scene.cluster.apply(study, scene.namespace)


def test_a_table_is_searched_over_several_pods_and_its_model_predicts_here(operator, scene):
    images.tasks(scene.cluster, operator.image)
    table = load_breast_cancer(as_frame=True).frame
    table["target"] = table["target"].map({0: "malignant", 1: "benign"})
    table[100:].to_csv(scene.storage / "cells.csv", sep=";", decimal=",", index=False)
    table[:100].drop(columns="target").to_csv(scene.storage / "new.csv", index=False)

    def begin(scene, target):
        task = {"tabular": {"data": "cells.csv", "target": target}, "output": "models/cells.halvard"}
        apply(scene, {"task": task, "budget": {"trials": 8}})

    begin(scene, "diagnosis")
    scene.cluster.wait("study/s", "Failed", scene.namespace)
    [failure] = [each for each in scene.status()["conditions"] if each["type"] == "Failed"]
    assert failure["reason"] == "BadData" and "diagnosis" in failure["message"]

    begin(scene, "target")
    trials = scene.finish()
    assert len({trial["status"]["worker"] for trial in trials}) > 1
    assert scene.status()["task"]["model"] == "models/cells.halvard" and scene.status()["task"]["scores"]

    halvard = Path(sys.executable).with_name("halvard")
    printed = tools.run(halvard, "predict", scene.storage / "models/cells.halvard", scene.storage / "new.csv").stdout
    assert (pd.read_csv(io.StringIO(printed)).iloc[:, 0] == table["target"][:100]).mean() > 0.85


def with_torch(operator, scene):
    """An image with PyTorch would take gigabytes to build, so this environment's is mounted."""
    if sys.version_info[:2] != (3, 11):
        pytest.skip("needs PyTorch for the Python of the test images, 3.11")
    torch = importlib.util.find_spec("torch")
    images.tasks(scene.cluster, operator.image)
    volume = {"name": "torch", "hostPath": {"path": str(Path(torch.origin).parents[1])}}
    container = {"name": "trial", "volumeMounts": [{"name": "torch", "mountPath": "/torch", "readOnly": True}]}
    pod = {"volumes": [volume], "containers": [container]}
    return {"env": [{"name": "PYTHONPATH", "value": "/torch"}], "podTemplate": {"spec": pod}}


@pytest.mark.frameworks
def test_a_network_is_measured_on_its_node_and_searched_over_pods_that_may_be_lost(operator, scene):
    labels = np.arange(600) % 2
    pixels = np.random.default_rng(0).integers(0, 100, (600, 8, 8), np.uint8)
    pixels[labels == 1, :4] += 150
    np.savez(scene.storage / "halves.npz", images=pixels, labels=labels)
    (scene.storage / "gated.py").write_text(SPACE)
    label = f"example.com/{scene.namespace}"
    task = {"data": "halves.npz", "space": "gated:build", "method": "evolution", "epochs": EPOCHS}
    spec = {
        "task": {"architecture": task | {"hardware": {"nodeSelector": {label: "edge"}}}, "output": "halves.halvard"},
        "constraints": [{"metric": "latency_ms", "max": 1000}],
        "search": {"scheduler": "none"},
        "budget": {"trials": 2, "failedTrials": 1},
        "trial": with_torch(operator, scene),
    }
    apply(scene, spec)

    scene.await_obstacle("Unschedulable", "didn't match Pod's node affinity/selector")
    assert "task.architecture.hardware" in scene.waiting()["message"] and not scene.items("trials")
    assert scene.status()["task"]["choices"] == [{"name": "first", "options": ["conv1", "conv3"]}]
    [waiting] = scene.items("pods")
    operator.restart()
    scene.until(lambda: waiting["metadata"]["name"] not in scene.kubectl("get", "pods"))
    scene.kubectl("label", "nodes", "--all", f"{label}=edge")

    saved = scene.until(lambda: next(scene.storage.glob("*/trials/*/checkpoints/*-step-2-*"), None))
    scene.kubectl("label", "nodes", "--all", f"{label}-")
    pods = scene.items("pods")
    assert len(pods) == 2 and not any("nodeSelector" in pod["spec"] for pod in pods)
    number = int(saved.parents[1].name)
    [lost] = [trial["status"]["worker"] for trial in scene.items("trials") if trial["spec"]["number"] == number]
    scene.kubectl("delete", "pod", lost)

    trials = scene.finish()
    assert [trial["status"]["phase"] for trial in trials] == ["Succeeded"] * 2
    assert {trial["spec"]["params"]["first"] for trial in trials} == {"conv1", "conv3"}
    assert trials[number]["status"]["worker"] != lost
    [last] = saved.parent.iterdir()
    assert last.name.startswith(f"{EPOCHS}-")  # it saved once an epoch, so none was trained twice
    status = scene.status()
    assert status["sampler"] == "evolution" and status["best"]["metrics"]["latency_ms"] > 0
    assert status["task"]["scores"]["test_accuracy"] > 0.9 and (scene.storage / "halves.halvard").exists()
