"""Trials that share a pod, and strangers that share its cluster."""

import pytest

from halvard_trial.protocol import PORT, TOKEN_HASH_VARIABLE
from tests.support.scenes import Scene
from tests.support.studies import phases

# Waits for its neighbour, and counts the trials that have been in its pod.
COMMAND = """
import pathlib, time
pathlib.Path("/tmp/trial-$(trial.number)").touch()
while (seen := len(list(pathlib.Path("/tmp").glob("trial-*")))) < 2:
    time.sleep(0.1)
print(f"loss={seen}")
"""

STRANGER = """
import sys, urllib.error, urllib.request
url, known = sys.argv[1:]
for token in ("", known):
    for path, body in (("/metrics", None), ("/metrics?after=0", None), ("/run", b"{}"), ("/stop?run=0-1-8.0", b"")):
        request = urllib.request.Request(url + path, body, {"Authorization": f"Bearer {token}"})
        try:
            print(urllib.request.urlopen(request).status)
        except urllib.error.HTTPError as refusal:
            print(refusal.code)
"""


@pytest.fixture
def scene(cluster, namespace, operator, python_image, storage):
    return Scene.set(cluster, namespace, storage, python_image)


def test_slots_outlast_a_restart_close_one_by_one_and_follow_an_edit(scene, operator):
    scene.begin({"perWorker": 2}, parallelism=3, budget={"trials": 6, "failedTrials": 1})
    first = scene.await_held(0, 1, 2)
    assert len(set(first.values())) == 3 and len(pods_of(first.values())) == len(scene.items("pods")) == 2

    # The next operator finds a run that no Trial stands for, and must end it to use its slot.
    doomed = next(number for number, worker in first.items() if worker.endswith("/1"))
    [name] = [trial["metadata"]["name"] for trial in scene.items("trials") if trial["spec"]["number"] == doomed]
    scene.kubectl("delete", "trial", name)
    operator.restart()
    del first[doomed]
    second = scene.await_held(*first, 3)
    assert first.items() <= second.items() and pods_of(second.values()) == pods_of(first.values())
    assert len([pod for pod in scene.items("pods") if "deletionTimestamp" not in pod["metadata"]]) == 2

    scene.edit(trial={"perWorker": 3})
    scene.until(lambda: scene.status()["observedGeneration"] == 2)
    scene.let_go(*second)
    third = pods_of(scene.await_held(4, 5, 6).values())
    assert len(third) == 1 and not third & pods_of(second.values())
    assert [trial["status"]["attempt"] for trial in scene.finish()] == [1] * 6
    scene.until(lambda: not scene.items("pods"))


def test_neither_a_neighbour_nor_a_stranger_harms_a_trial(scene):
    scene.play(commands, short_of_memory, commanded_by_a_stranger, reaching_out)


def commands(scene):
    scene.begin(
        {"function": None, "command": ["python3", "-c", COMMAND], "perWorker": 2}, parallelism=2, budget=most(4)
    )
    trials = scene.finish()
    assert [trial["status"]["score"] for trial in trials] == [2] * 4
    assert len(pods_of(trial["status"]["worker"] for trial in trials)) == 2


def short_of_memory(scene):
    """The first two fit alone but not together. The third never fits."""
    scene.begin(
        {"perWorker": 2, "resources": {"limits": {"memory": "400Mi"}}},
        parameters=[{"name": "megabytes", "type": "ordinal", "values": [220, 230, 800]}],
        search={"sampler": "grid", "scheduler": "none"},
        parallelism=2,
        budget=most(3),
    )
    scene.until(lambda: "SharedOOM" in scene.kubectl("events", f"--for=study/{scene.name}"))
    trials = scene.finish()
    assert phases(trials) == ["Succeeded", "Succeeded", "Failed"]
    assert trials[2]["status"]["reason"] == "OOMKilled" and "/" not in trials[2]["status"]["worker"]


def commanded_by_a_stranger(scene):
    """It has read the pod's spec, which holds the token's hash."""
    scene.begin()
    scene.await_held(0)
    [pod] = scene.items("pods")
    [known] = [each["value"] for each in pod["spec"]["containers"][0]["env"] if each["name"] == TOKEN_HASH_VARIABLE]
    program = ["python3", "-c", STRANGER, f"http://{pod['status']['podIP']}:{PORT}", known]
    scene.kubectl("run", "stranger", f"--image={scene.trial['image']}", "--restart=Never", "--command", "--", *program)
    scene.kubectl("wait", "pod/stranger", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=240s")
    assert scene.kubectl("logs", "stranger").split() == ["200", "401", "401", "401"] * 2
    assert [trial["status"]["attempt"] for trial in scene.finish()] == [1]


def reaching_out(scene):
    choice = 'a","hostPID":true,"b":"c'
    program = f"import sys; print('loss=%d' % (sys.argv[1:] == [{choice!r}]))"
    scene.begin(
        {"function": None, "command": ["python3", "-c", program, "$(x)"]},
        pod={"volumes": [{"name": "theirs", "configMap": {"name": "kube-root-ca.crt", "namespace": "default"}}]},
        parameters=[{"name": "x", "type": "categorical", "values": [choice]}],
    )
    scene.cluster.wait(f"study/{scene.name}", "Failed", scene.namespace)
    assert any("configMap.namespace" in condition["message"] for condition in scene.status()["conditions"])
    scene.edit(trial={"podTemplate": scene.trial["podTemplate"]})
    assert [trial["status"]["score"] for trial in scene.finish()] == [1]


def most(trials):
    return {"trials": trials, "failedTrials": 2}


def pods_of(workers):
    return {worker.partition("/")[0] for worker in workers}
