"""A study's life on the real cluster: edits, restarts, failures and deletion."""

import json

from tests.support.cluster import BUSYBOX, eventually
from tests.support.studies import command, finish, function, phases, study

# Each step waits for a file on the storage volume, so that a test decides when a trial may go on.
GATED = """
import pathlib, time

def main(trial):
    with open(trial.directory / "starts", "a") as starts:
        print(trial.start, file=starts)
    for step in range(trial.start + 1, (trial.resource or 1) + 1):
        while not any(pathlib.Path("/halvard/storage").glob(f"go-{trial.number}-{step}")):
            if pathlib.Path("/halvard/storage/go").exists():
                break
            time.sleep(0.05)
        with trial.checkpoint(step) as folder:
            (folder / "step").write_text(str(step))
        trial.report(step=step, loss=trial.params["x"] + 1 / step)
"""


def status(cluster, namespace, name="s"):
    return cluster.get("study", name, namespace)["status"]


def condition(cluster, namespace, kind, name="s"):
    return next(
        (found for found in status(cluster, namespace, name).get("conditions", []) if found["type"] == kind), {}
    )


def await_counts(cluster, namespace, **expected):
    eventually(lambda: expected.items() <= status(cluster, namespace).get("trials", {}).items())


def live_pods(cluster, namespace):
    return cluster.items("pods", namespace, "--field-selector=status.phase!=Succeeded,status.phase!=Failed")


def edit(cluster, namespace, check=True, **spec):
    patch = json.dumps({"spec": spec})
    return cluster.kubectl("patch", "study", "s", "--namespace", namespace, "--type=merge", "-p", patch, check=check)


def gated(cluster, namespace, image, **spec):
    return study("s", function(cluster, namespace, image, GATED), storage={"claimName": "storage"}, **spec)


def test_edits_to_a_running_and_a_finished_study(cluster, namespace, operator, python_image, storage):
    for number in range(6):
        (storage / f"go-{number}-1").touch()
    cluster.apply(gated(cluster, namespace, python_image, parallelism=4, budget={"trials": 100}), namespace)
    await_counts(cluster, namespace, succeeded=6, running=4)
    edit(cluster, namespace, parallelism=1)
    edit(cluster, namespace, budget={"trials": 5})
    eventually(lambda: status(cluster, namespace)["observedGeneration"] == 3)
    (storage / "go").touch()
    first = finish(cluster, namespace, "s")
    assert phases(first) == ["Succeeded"] * 10

    edit(cluster, namespace, budget={"trials": 12})
    later = finish(cluster, namespace, "s")
    assert later[:10] == first and phases(later[10:]) == ["Succeeded"] * 2
    refusal = edit(cluster, namespace, check=False, objectives=[{"metric": "loss", "direction": "maximize"}])
    assert refusal.returncode and "objectives" in refusal.stderr


def test_a_trial_carries_on_through_a_restart_a_deleted_pod_and_a_suspension(
    cluster, namespace, operator, python_image, storage
):
    def reach(step):
        (storage / f"go-0-{step}").touch()
        eventually(lambda: [trial["status"].get("resource") for trial in cluster.items("trials", namespace)] == [step])

    fidelity, budget = {"name": "epoch", "max": 5}, {"trials": 1, "failedTrials": 1}
    cluster.apply(gated(cluster, namespace, python_image, fidelity=fidelity, budget=budget), namespace)
    reach(1)
    operator.restart()
    reach(2)
    assert cluster.items("trials", namespace)[0]["status"]["attempt"] == 1, "the new operator takes over the run"
    cluster.kubectl("delete", "pods", "--all", "--namespace", namespace)
    reach(3)
    edit(cluster, namespace, suspend=True)
    cluster.wait("study/s", "Suspended", namespace)
    assert not live_pods(cluster, namespace)
    (storage / "go").touch()
    edit(cluster, namespace, suspend=False)

    (trial,) = finish(cluster, namespace, "s")
    assert (trial["status"]["attempt"], trial["status"]["curve"]["steps"]) == (3, [1, 2, 3, 4, 5])
    assert next(storage.glob("*/trials/0/starts")).read_text().split() == ["0", "2", "3"]


def test_paused_trials_resume_from_their_checkpoints(cluster, namespace, operator, python_image, storage):
    (storage / "go").touch()
    spec = {
        "fidelity": {"name": "epoch", "max": 9, "promotion": "resume"},
        "search": {"sampler": "random", "scheduler": "halving"},
        "budget": {"trials": 9},
    }
    cluster.apply(gated(cluster, namespace, python_image, parallelism=2, **spec), namespace)
    trials = finish(cluster, namespace, "s")
    assert sorted(trial["status"]["resource"] for trial in trials) == [1] * 6 + [3] * 2 + [9]
    best = status(cluster, namespace)["best"]
    assert best["params"]["x"] == min(trial["spec"]["params"]["x"] for trial in trials)
    assert next(storage.glob(f"*/trials/{best['trial']}/starts")).read_text().split() == ["0", "1", "3"]


def test_crashes_fail_the_study_with_the_exit_code_and_last_output(cluster, namespace, operator, python_image):
    trial = {"image": python_image, "command": ["python3", "-c", "print('no such data set'); exit(3)"]}
    cluster.apply(study("s", trial, budget={"trials": 9, "failedTrials": 2}), namespace)
    cluster.wait("study/s", "Failed", namespace)
    message = condition(cluster, namespace, "Failed")["message"]
    assert "code 3" in message and "no such data set" in message
    assert condition(cluster, namespace, "Stalled")["status"] == "True"
    assert phases(cluster.items("trials", namespace)) == ["Failed"] * 2 and not live_pods(cluster, namespace)
    events = cluster.items("events", namespace)
    assert len({event["involvedObject"]["name"] for event in events if event["involvedObject"]["kind"] == "Pod"}) == 2
    eventually(lambda: {"TrialFailed", "TooManyFailures"} <= {e["reason"] for e in cluster.items("events", namespace)})


def test_running_out_of_memory_is_named_and_retried_only_after_other_trials(cluster, namespace, operator, python_image):
    source = "def main(trial):\n    return len(b'x' * trial.params['batch'] * 2**18)"
    trial = function(cluster, namespace, python_image, source) | {"resources": {"limits": {"memory": "200Mi"}}}
    parameters = [{"name": "batch", "type": "ordinal", "values": [4096, 32, 8192]}]
    cluster.apply(study("s", trial, parameters=parameters, search={"sampler": "grid"}), namespace)
    outcomes = [
        (trial["status"].get("reason"), trial["status"]["attempt"]) for trial in finish(cluster, namespace, "s")
    ]
    assert outcomes == [("OOMKilled", 1), (None, 1), ("OOMKilled", 2)]


def test_points_are_visible_while_a_command_runs_and_pruning_removes_its_pod(
    cluster, namespace, operator, python_image
):
    script = (
        "import time\nprint('2026-03-01 10:00:00,123 epoch=1 loss=$(x)'); print('epoch=2 loss=$(x)')\ntime.sleep(600)"
    )
    spec = {"parameters": [{"name": "x", "type": "ordinal", "values": [1, 2]}], "search": {"sampler": "grid"}}
    trial = {"image": python_image, "command": ["python3", "-c", script]}
    cluster.apply(study("s", trial, fidelity={"name": "epoch", "max": 9}, **spec), namespace)
    eventually(
        lambda: [t["status"].get("curve", {}).get("steps") for t in cluster.items("trials", namespace)] == [[1, 2]]
    )
    edit(cluster, namespace, parallelism=2)
    await_counts(cluster, namespace, running=1, pruned=1)
    eventually(lambda: len(cluster.items("pods", namespace)) == 1)

    cluster.kubectl("delete", "study", "s", "--namespace", namespace)
    eventually(lambda: not cluster.items("pods,trials", namespace))
    assert [item["metadata"]["name"] for item in cluster.items("configmaps", namespace)] == ["kube-root-ca.crt"]


def test_applying_again_changes_nothing_and_children_carry_no_tracking_label(
    cluster, namespace, operator, python_image
):
    manifest = study("s", command(python_image, seconds=2), budget={"trials": 2})
    manifest["metadata"]["labels"] = {"app.kubernetes.io/instance": "demo"}
    cluster.apply(manifest, namespace)
    children = eventually(lambda: cluster.items("pods", namespace)) + cluster.items("configmaps", namespace)[1:]
    for _ in range(5):
        assert "unchanged" in cluster.apply(manifest, namespace).stdout
    trials = finish(cluster, namespace, "s")
    finished = cluster.get("study", "s", namespace)
    for _ in range(5):
        assert "unchanged" in cluster.apply(manifest, namespace).stdout
    assert not cluster.kubectl("diff", "--namespace", namespace, "-f-", input=json.dumps(manifest)).stdout
    assert cluster.get("study", "s", namespace) == finished and "finalizers" not in finished["metadata"]
    assert [trial["status"]["attempt"] for trial in trials] == [1, 1]
    for child in (item["metadata"] for item in children + trials):
        assert "app.kubernetes.io/instance" not in child["labels"]
        assert child["ownerReferences"][0]["uid"] == finished["metadata"]["uid"]


def test_an_obstacle_shows_in_the_clusters_words_and_clears_when_mended(cluster, namespace, operator, python_image):
    cluster.apply(study("s", command(python_image) | {"gpus": 99}, budget={"trials": 1, "failedTrials": 1}), namespace)
    waiting = eventually(lambda: condition(cluster, namespace, "Waiting"))
    assert waiting["reason"] == "Unschedulable" and "Insufficient nvidia.com/gpu" in waiting["message"]
    edit(cluster, namespace, trial={"gpus": 0})
    assert phases(finish(cluster, namespace, "s")) == ["Succeeded"]
    assert not condition(cluster, namespace, "Waiting")


def test_a_study_that_cannot_run_says_why_and_can_be_mended(cluster, namespace, operator, python_image):
    def failure():
        cluster.wait("study/s", "Failed", namespace)
        return condition(cluster, namespace, "Failed")

    cluster.apply(study("s", command(BUSYBOX) | {"perWorker": 2}, budget={"trials": 1}), namespace)
    assert failure()["reason"] == "NoPython"
    edit(cluster, namespace, trial={"image": python_image, "podTemplate": {"spec": {"nodeSelectr": {"a": "b"}}}})
    assert "nodeSelectr" in failure()["message"]
    edit(cluster, namespace, trial={"podTemplate": None, "args": ["$(X)"]})
    assert failure()["reason"] == "InvalidSpec" and "spec.trial.args[0]" in failure()["message"]
    edit(cluster, namespace, trial={"args": None})
    assert phases(finish(cluster, namespace, "s")) == ["Succeeded"]


def test_trials_run_under_restricted_pod_security_with_a_long_dotted_name(cluster, namespace, operator, python_image):
    cluster.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
    name = ".".join(["a" * 39, "b" * 60, "c" * 60, "d" * 60])
    script = "import os, shutil; print(f'loss={os.getuid()} shm={shutil.disk_usage(\"/dev/shm\").total}')"
    cluster.apply(
        study(name, {"image": python_image, "command": ["python3", "-c", script]}, budget={"trials": 1}), namespace
    )
    cluster.wait(f"study/{name}", "Complete", namespace)
    metrics = status(cluster, namespace, name)["best"]["metrics"]
    assert metrics["loss"] > 0 and metrics["shm"] > 2**30
