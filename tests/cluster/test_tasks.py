"""A built-in trainer on a real cluster, from the Dockerfile's own image."""

import io
import sys
from pathlib import Path

import pandas as pd
from sklearn.datasets import load_breast_cancer

from tests.support.cluster import images, tools


def test_a_table_is_searched_over_several_pods_and_its_model_predicts_here(operator, scene):
    images.tasks(scene.cluster, operator.image)
    table = load_breast_cancer(as_frame=True).frame
    table["target"] = table["target"].map({0: "malignant", 1: "benign"})
    table[100:].to_csv(scene.storage / "cells.csv", sep=";", decimal=",", index=False)
    table[:100].drop(columns="target").to_csv(scene.storage / "new.csv", index=False)

    def begin(scene, target):
        task = {"tabular": {"data": "cells.csv", "target": target}, "output": "models/cells.halvard"}
        spec = {"task": task, "budget": {"trials": 8}, "parallelism": 2, "storage": {"claimName": "storage"}}
        study = {"apiVersion": "halvard.dev/v1alpha1", "kind": "Study", "metadata": {"name": scene.name}, "spec": spec}
        scene.cluster.apply(study, scene.namespace)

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
