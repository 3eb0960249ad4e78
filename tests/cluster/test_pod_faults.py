"""What the cluster does to a study's pods, or puts in their way. None of it may cost a trial."""

import contextlib
import json
import time

import pytest

from halvard.control.client import ANSWER_TIME, PATIENCE
from halvard_trial.protocol import PORT
from tests.support.cluster import BUSYBOX
from tests.support.scenes import Scene
from tests.support.studies import phases


@pytest.fixture
def scene(cluster, namespace, operator, python_image, storage):
    return Scene.set(cluster, namespace, storage, python_image)


def test_faults_cost_no_trial_and_obstacles_show_until_they_are_mended(scene):
    """One test, so that the short scenes play while the long ones wait."""
    losses = [evicted, preempted, hanging, one_slot_hanging, stuck_on_a_lost_node, outlived_by_a_sidecar]
    meddling = [hidden_from_the_start, hidden_while_running, trials_deleted_by_hand, worker_deleted_by_hand]
    obstacles = [over_quota, unschedulable, bad_image, absent_account, absent_claim, absent_secret, absent_config_map]
    scene.play(*losses, *meddling, *obstacles, ended_by_its_kubelet, with_a_stray_pod)


def evicted(scene):
    scene.begin()
    pod = scene.await_held(0)[0]
    eviction = json.dumps({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}})
    scene.kubectl("create", "--raw", f"/api/v1/namespaces/{scene.namespace}/pods/{pod}/eviction", "-f-", input=eviction)
    assert_resumed(scene)


def preempted(scene):
    urgent = {"name": "urgent", "image": BUSYBOX, "resources": {"limits": {"nvidia.com/gpu": 1}}}
    spec = {"priorityClassName": scene.namespace, "containers": [urgent], "terminationGracePeriodSeconds": 1}
    scene.kubectl("create", "priorityclass", scene.namespace, "--value=1000")
    scene.cluster.offer_gpus(1)
    try:
        scene.begin({"gpus": 1})
        scene.await_held(0)
        create(scene, "Pod", "urgent", spec=spec)
        scene.await_obstacle("Unschedulable", "Insufficient nvidia.com/gpu")
        scene.kubectl("delete", "pod", "urgent")
        assert_resumed(scene)
    finally:
        scene.cluster.offer_gpus(0)
        scene.kubectl("delete", "priorityclass", scene.namespace)


def hanging(scene):
    scene.begin()
    scene.await_held(0)
    [container] = scene.items("pods")[0]["status"]["containerStatuses"]
    ctr(scene, "tasks", "kill", "--signal=SIGSTOP", container["containerID"].removeprefix("containerd://"))
    scene.await_obstacle("WorkerUnreachable", "hangs")
    assert_resumed(scene)


def one_slot_hanging(scene):
    scene.begin({"perWorker": 2}, parallelism=2, budget={"trials": 2, "failedTrials": 1})
    pod = scene.await_held(0, 1)[0].partition("/")[0]
    worker = next(scene.storage.glob(f"{scene.name}-*/trials/0/worker")).read_text()
    scene.kubectl("exec", pod, "--", "sh", "-c", f"kill -STOP {worker}")
    scene.until(lambda: scene.status()["trials"]["pending"])
    assert [trial["status"]["attempt"] for trial in scene.finish()] == [2, 1]
    assert (scene.starts(0), scene.starts(1)) == ([0, 4], [0])


def hidden_from_the_start(scene):
    wait = f"until [ -e /storage/{scene.name}.hidden ]; do sleep 0.2; done"
    mount = {"name": "halvard-storage", "mountPath": "/storage"}
    gate = {"name": "gate", "image": BUSYBOX, "command": ["sh", "-c", wait], "volumeMounts": [mount]}
    scene.begin(pod={"initContainers": [gate]})
    with hidden(scene) as pod:
        (scene.storage / f"{scene.name}.hidden").touch()
        assert_waited_out(scene)
        assert not scene.items("trials")
    assert_undisturbed(scene, pod)


def hidden_while_running(scene):
    scene.begin()
    scene.await_held(0)
    with hidden(scene) as pod:
        assert_waited_out(scene)
    scene.until(lambda: not scene.waiting())
    assert_undisturbed(scene, pod)


def stuck_on_a_lost_node(scene):
    """A node with no kubelet never confirms that a pod has gone."""
    create(scene, "Node", scene.namespace, spec={"unschedulable": True})
    try:
        scene.begin(pod={"nodeName": scene.namespace})
        [stuck] = scene.until(lambda: scene.items("pods"))
        scene.edit(trial={"podTemplate": {"spec": {"nodeName": None}}})
        assert phases(scene.finish()) == ["Succeeded"]
        scene.edit(budget={"trials": 2})  # the new loop finds it again
        assert phases(scene.finish()) == ["Succeeded"] * 2
        assert scene.cluster.get("pod", stuck["metadata"]["name"], scene.namespace)["metadata"]["deletionTimestamp"]
    finally:
        scene.kubectl("delete", "node", scene.namespace)


def outlived_by_a_sidecar(scene):
    command = {"function": None, "command": ["python3", "-c", "print('loss=0.8')"]}
    scene.begin(command, pod={"containers": [{"name": "proxy", "image": BUSYBOX}]})
    [trial] = scene.finish()
    assert (trial["status"]["phase"], trial["status"]["score"]) == ("Succeeded", 0.8)
    scene.until(lambda: not scene.items("pods"))


def trials_deleted_by_hand(scene):
    def by_number():
        return {trial["spec"]["number"]: trial for trial in scene.items("trials")}

    scene.let_go(0, 1, 2, 3)
    scene.begin(parallelism=2, budget={"trials": 7, "failedTrials": 1})
    workers, before = scene.await_held(4, 5), by_number()
    scene.kubectl("delete", "trial", before[0]["metadata"]["name"], before[4]["metadata"]["name"])
    scene.kubectl("delete", "pod", workers[5])
    assert phases(scene.finish()) == ["Succeeded"] * 6
    after = by_number()
    assert sorted(after) == [1, 2, 3, 4, 5, 6] and all(after[n]["spec"] == before[n]["spec"] for n in range(1, 6))
    assert (scene.starts(4), scene.starts(5)) == ([0], [0, 4])
    assert scene.status()["best"]["trial"] == 0

    scene.edit(budget={"trials": 8})  # the search is rebuilt from the Trials that are left
    scene.finish()
    assert sorted(by_number()) == [1, 2, 3, 4, 5, 6, 7, 8] and scene.starts(0) == [0]
    assert scene.status()["best"]["trial"] == 1


def worker_deleted_by_hand(scene):
    """The ConfigMap that holds the worker's code, and then the pod."""
    scene.begin()
    scene.await_held(0)
    scene.kubectl("delete", "configmaps,pods", f"--selector=halvard.dev/study={scene.name}")
    assert_resumed(scene)


def ended_by_its_kubelet(scene):
    """As when a node is short of memory: the pod gets SIGTERM, but is not deleted."""
    scene.begin()
    scene.await_held(0)
    assert scene.cluster.signal_pod(scene.items("pods")[0], "TERM")
    assert_resumed(scene)
    assert f"will run again: WorkerExited: Pod {scene.name}-" in scene.kubectl("get", "events")


def with_a_stray_pod(scene):
    """As when a creation that was given up goes through after all."""
    scene.begin()
    pod = scene.await_held(0)[0]
    labels = scene.items("pods")[0]["metadata"]["labels"]
    spec = {"containers": [{"name": "trial", "image": BUSYBOX}], "nodeSelector": {"no": "such"}}
    metadata = {"name": "stray", "labels": labels}
    scene.kubectl(
        "create", "-f-", input=json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
    )
    scene.until(lambda: len(scene.items("pods")) == 1)
    assert_undisturbed(scene, pod)


def over_quota(scene):
    """The quota covers only pods with a deadline, which the other studies' lack."""
    create(scene, "ResourceQuota", "few", spec={"hard": {"pods": 2}, "scopes": ["Terminating"]})
    scene.until(lambda: scene.cluster.get("resourcequota", "few", scene.namespace).get("status"))
    scene.begin(pod={"activeDeadlineSeconds": 3600}, parallelism=3, budget={"trials": 3, "failedTrials": 1})
    scene.await_held(0, 1)
    scene.await_obstacle("QuotaExceeded", "exceeded quota: few")
    scene.kubectl("patch", "resourcequota", "few", "--patch", json.dumps({"spec": {"hard": {"pods": 3}}}))
    scene.await_held(0, 1, 2)
    assert_first_attempts(scene, 3)


def unschedulable(scene):
    scene.begin(pod={"nodeSelector": {scene.namespace: "here"}})
    scene.await_obstacle("Unschedulable", "didn't match Pod's node affinity/selector")
    scene.kubectl("label", "node", "node", f"{scene.namespace}=here")
    assert_first_attempts(scene)


def bad_image(scene):
    image = f"localhost/python:{scene.namespace}"
    scene.begin({"image": image})
    scene.await_obstacle("ErrImagePull ImagePullBackOff", image)
    ctr(scene, "images", "tag", scene.trial["image"], image)
    assert_first_attempts(scene)


def absent_account(scene):
    scene.begin(pod={"serviceAccountName": "absent"})
    scene.await_obstacle("PodRefused", 'serviceaccount "absent" not found')
    create(scene, "ServiceAccount", "absent")
    assert_first_attempts(scene)


def absent_claim(scene):
    scene.begin(pod={"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "absent"}}]})
    scene.await_obstacle("Unschedulable", 'persistentvolumeclaim "absent" not found')
    size, name = {"storage": "1Gi"}, f"{scene.namespace}-data"
    common = {"accessModes": ["ReadWriteMany"], "storageClassName": name}
    create(scene, "PersistentVolume", name, spec=common | {"capacity": size, "hostPath": {"path": str(scene.storage)}})
    create(scene, "PersistentVolumeClaim", "absent", spec=common | {"resources": {"requests": size}})
    assert_first_attempts(scene)


def absent_secret(scene):
    scene.begin(pod=mounting({"secret": {"secretName": "absent"}}))
    scene.await_obstacle("FailedMount", 'secret "absent" not found')
    create(scene, "Secret", "absent")
    assert_first_attempts(scene)


def absent_config_map(scene):
    """One of that name in another namespace is out of the study's reach."""
    scene.cluster.kubectl("create", "configmap", scene.namespace, "--namespace=default")
    scene.begin(pod=mounting({"configMap": {"name": scene.namespace}}))
    scene.await_obstacle("FailedMount", f'configmap "{scene.namespace}" not found')
    create(scene, "ConfigMap", scene.namespace)
    assert_first_attempts(scene)


def assert_resumed(scene):
    scene.until(lambda: scene.starts() == [0, 4])
    [trial] = scene.finish()
    state = trial["status"]
    assert (state["phase"], state["attempt"], state["curve"]["steps"]) == ("Succeeded", 2, [1, 2, 3, 4, 5, 6, 7, 8])


def assert_first_attempts(scene, count=1):
    trials = scene.finish()
    assert [(trial["status"]["phase"], trial["status"]["attempt"]) for trial in trials] == [("Succeeded", 1)] * count
    return trials


def assert_waited_out(scene):
    scene.await_obstacle("WorkerUnreachable", "NetworkPolicy")
    time.sleep(PATIENCE + ANSWER_TIME)  # a worker that hung would have been given up by now
    assert scene.waiting()["reason"] == "WorkerUnreachable"


def assert_undisturbed(scene, pod):
    [trial] = assert_first_attempts(scene)
    assert trial["status"]["worker"] == pod


@contextlib.contextmanager
def hidden(scene):
    """The test cluster enforces no NetworkPolicy, so this drops the packets as one would, in the cluster's network."""
    [pod] = scene.until(lambda: [pod for pod in scene.items("pods") if pod["status"].get("podIP")])
    rule = ["FORWARD", "-p", "tcp", "-d", pod["status"]["podIP"], "--dport", PORT, "-j", "DROP"]
    scene.cluster.run("iptables", "--wait", "--insert", *rule)
    try:
        yield pod["metadata"]["name"]
    finally:
        scene.cluster.run("iptables", "--wait", "--delete", *rule)


def mounting(source):
    """The kubelet sets up only the volumes that a container mounts."""
    mount = {"name": "data", "mountPath": "/data"}
    reader = {"name": "reader", "image": BUSYBOX, "command": ["true"], "volumeMounts": [mount]}
    return {"volumes": [{"name": "data", **source}], "initContainers": [reader]}


def create(scene, kind, name, **fields):
    scene.cluster.apply({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}, scene.namespace)


def ctr(scene, *args):
    scene.cluster.run("ctr", "-a", scene.cluster.directory / "containerd.sock", "-n", "k8s.io", *args)
