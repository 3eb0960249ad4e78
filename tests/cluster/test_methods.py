"""Several objectives, constraints, prior knowledge and warm starts on a real cluster."""

import json

from tests.cli import methods
from tests.support import studies
from tests.support.cluster import Cluster, Release, eventually


def waits_because(cluster: Cluster, namespace: str, name: str) -> str | None:
    conditions = cluster.get("study", name, namespace)["status"].get("conditions", [])
    return next((condition["reason"] for condition in conditions if condition["type"] == "Waiting"), None)


def edit(cluster: Cluster, namespace: str, name: str, **spec: object) -> None:
    cluster.kubectl("patch", "study", name, "-n", namespace, "--type=merge", "--patch", json.dumps({"spec": spec}))


def test_a_study_waits_for_its_source_starts_from_it_and_outlives_it(
    cluster: Cluster, operator: Release, namespace: str, python_image: str
) -> None:
    trial = studies.function(cluster, namespace, python_image, methods.PROGRAM)
    cluster.apply(studies.study("second", trial, **methods.SECOND), namespace)
    eventually(lambda: waits_because(cluster, namespace, "second") == "SourceMissing")
    cluster.apply(studies.study("first", trial, **methods.FIRST, suspend=True), namespace)
    eventually(lambda: waits_because(cluster, namespace, "second") == "SourceUnfinished")
    assert cluster.items("pods", namespace) == cluster.items("trials", namespace) == []

    edit(cluster, namespace, "second", suspend=True)
    cluster.wait("study/second", "Suspended", namespace)
    for name in ("second", "first"):
        edit(cluster, namespace, name, suspend=False)

    trials = studies.finish(cluster, namespace, "first")
    status = cluster.get("study", "first", namespace)["status"]
    methods.check_first(status, trials)
    methods.check_second(status, studies.finish(cluster, namespace, "second"))

    unrelated = methods.SECOND | {"parameters": [methods.X | {"name": "y"}]}
    cluster.apply(studies.study("third", trial, **unrelated), namespace)
    eventually(lambda: waits_because(cluster, namespace, "third") == "SourceUnrelated")

    cluster.kubectl("delete", "study", "first", "-n", namespace)
    edit(cluster, namespace, "second", budget={"trials": 4}, handPicked=[{"new": 0.5}])
    eventually(lambda: cluster.get("study", "second", namespace)["status"]["trials"]["succeeded"] == 4)
    assert studies.finish(cluster, namespace, "second")[3]["spec"]["params"]["new"] == 0.5
