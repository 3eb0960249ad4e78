import subprocess
import sys

from halvard.api.tasks.architecture import Hardware
from halvard.api.validation import parse_study
from halvard.kube import bundle, diagnosis, serving
from halvard.kube.pods import STORAGE_MOUNT, shape_of, worker_pod
from tests.support.studies import study


def pod(hardware=None, **trial):
    manifest = study("s", {"image": "i", "command": ["train", "$(x)"]} | trial)
    manifest["metadata"] |= {"namespace": "team", "uid": "0123456789"}
    parsed = parse_study(manifest, on_cluster=True)
    return worker_pod(serving.placed(parsed, hardware) if hardware else parsed, "name", "hash")


def test_a_pod_with_the_worker_of_another_release_is_out_of_date(monkeypatch):
    before = shape_of(pod())
    assert shape_of(pod()) == before
    monkeypatch.setattr(bundle, "digest", lambda: "another")
    assert shape_of(pod()) != before


def test_the_pod_that_measures_has_the_hardwares_placement_and_none_of_the_trials():
    placement = {"nodeSelector": {"pool": "train"}, "affinity": {"nodeAffinity": {}}, "runtimeClassName": "nvidia"}
    trial = {
        "gpus": 2,
        "resources": {"limits": {"memory": "4Gi", "cpu": 16, "amd.com/gpu": 1}},
        "podTemplate": {"spec": placement | {"imagePullSecrets": [{"name": "key"}]}},
    }
    spec = pod(Hardware(threads=2, node_selector={"pool": "edge"}), **trial)["spec"]
    assert spec["nodeSelector"] == {"pool": "edge"} and spec["imagePullSecrets"]
    assert not {"affinity", "tolerations", "runtimeClassName"} & spec.keys()
    assert spec["containers"][0]["resources"]["limits"] == {"memory": "4Gi", "cpu": "2"}

    spec = pod(Hardware(gpus=1, tolerations=[{"key": "edge"}]), **trial)["spec"]
    assert spec["containers"][0]["resources"]["requests"] == {"cpu": "1", "nvidia.com/gpu": "1"}
    assert [each["key"] for each in spec["tolerations"]] == ["edge", "nvidia.com/gpu"] and "nodeSelector" not in spec


def test_gpus_bring_a_request_a_limit_and_a_toleration():
    spec = pod(gpus=2, resources={"limits": {"memory": "4Gi"}})["spec"]
    gpus = {"nvidia.com/gpu": "2"}
    assert spec["containers"][0]["resources"] == {"requests": gpus, "limits": gpus | {"memory": "4Gi"}}
    assert [toleration["key"] for toleration in spec["tolerations"]] == ["nvidia.com/gpu"]
    assert "tolerations" not in pod()["spec"]


def test_only_our_own_scratch_space_is_cleared_after_each_run():
    mine = {"spec": {"containers": [{"name": "trial", "volumeMounts": [{"name": "v", "mountPath": STORAGE_MOUNT}]}]}}
    assert "--scratch" in pod()["spec"]["containers"][0]["command"]
    assert "--scratch" not in pod(podTemplate=mine)["spec"]["containers"][0]["command"]


def test_a_pod_has_no_token_unless_its_template_asks():
    assert pod()["spec"]["automountServiceAccountToken"] is False
    assert "automountServiceAccountToken" not in pod(podTemplate={"spec": {"serviceAccountName": "mine"}})["spec"]


def test_a_template_adds_to_the_pod_but_cannot_disown_it():
    template = {
        "metadata": {"name": "other", "labels": {"team": "a", "halvard.dev/study-uid": "other"}},
        "spec": {
            "restartPolicy": "Always",
            "containers": [
                {"name": "proxy", "image": "p"},
                {"name": "trial", "volumeMounts": [{"name": "mine", "mountPath": "/dev/shm"}]},
            ],
        },
    }
    built = pod(podTemplate=template)
    assert (built["metadata"]["name"], built["metadata"]["namespace"]) == ("name", "team")
    assert built["metadata"]["labels"] == {"team": "a", "halvard.dev/study": "s", "halvard.dev/study-uid": "0123456789"}
    assert built["spec"]["restartPolicy"] == "Never"
    trial, proxy = built["spec"]["containers"]
    assert proxy == {"name": "proxy", "image": "p"}
    assert [mount["name"] for mount in trial["volumeMounts"] if mount["mountPath"] == "/dev/shm"] == ["mine"]


def test_only_variables_that_all_trials_share_reach_the_pod():
    env = [{"name": "A", "value": "$(x)"}, {"name": "B", "value": "$(A)!"}, {"name": "C", "value": "c"}]
    assert [variable["name"] for variable in pod(env=env)["spec"]["containers"][0]["env"]] == [
        "C",
        "HALVARD_TOKEN_SHA256",
    ]


def test_an_eviction_is_not_the_trials_fault_but_its_own_memory_is():
    killed = {"containerStatuses": [{"name": "trial", "state": {"terminated": {"reason": "OOMKilled"}}}]}
    evicted = killed | {"phase": "Failed", "reason": "Evicted", "message": "The node was low on memory."}
    losses = [diagnosis.loss({"metadata": {"name": "p"}, "status": status}) for status in (killed, evicted)]
    assert [(loss.cause.reason, loss.blame_trial) for loss in losses] == [("OOMKilled", True), ("Evicted", False)]


def test_only_a_failure_that_is_the_nodes_last_word_is_an_obstacle():
    mount, dns, pull = (
        {"type": kind, "reason": reason, "message": "m", "lastTimestamp": f"2026-03-01T10:00:0{second}Z"}
        for second, (kind, reason) in enumerate(
            [("Warning", "FailedMount"), ("Warning", "MissingClusterDNS"), ("Normal", "Pulling")]
        )
    )
    assert diagnosis.warning([dns, mount]).reason == "FailedMount"
    assert diagnosis.warning([dns]) is diagnosis.warning([pull, dns, mount]) is None


def test_the_bundle_runs_with_no_installed_package(tmp_path):
    (archive := tmp_path / bundle.FILE).write_bytes(bundle.archive())
    assert "--port" in subprocess.check_output([sys.executable, "-S", "-I", archive, "--help"], text=True)
