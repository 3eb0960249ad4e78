"""Trials that have no worker: Jobs and other kinds, images without Python, and several nodes."""

import json
import sys
from dataclasses import replace

import pytest

from tests.support import controllers, studies
from tests.support.cluster import BUSYBOX
from tests.support.scenes import Scene

HOSTILE = 'a","hostPID":true,"b":"c $(HOSTNAME) $$'
SIGNS = {"succeededWhen": {"condition": "A"}, "failedWhen": {"condition": "B"}}
# Reports four epochs, and waits for the gate before it reports the fifth.
GATED = """
for epoch in 1 2 3 4; do echo "epoch=$epoch loss=$(x)"; done
echo started >> $(trial.directory)/starts
until [ -e /halvard/storage/{name}.go ]; do sleep 0.3; done
echo "epoch=5 loss=0.5"
"""
GLOO = """
import torch, torch.distributed as dist
dist.init_process_group("gloo")
rank, size = dist.get_rank(), dist.get_world_size()
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1, bias=False))
optimizer = torch.optim.SGD(model.parameters(), lr=0.25)
for epoch in range(20):  # each rank pulls towards its own target, so only together do they reach the mean
    optimizer.zero_grad()
    (model(torch.ones(1)) - 10 * rank).square().sum().backward()
    optimizer.step()
print(f"loss={model.module.weight.item() + 100 * rank} size={size}")
dist.destroy_process_group()
"""


def shell(script, *more):
    return {"image": BUSYBOX, "command": ["sh", "-c", script, *more]}


def job(container, *others, **spec):
    pod = {"restartPolicy": "Never", "containers": [*others, {"name": "main", **container}]}
    return {"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": {"spec": pod}, **spec}}


def begin(scene, trial, **spec):
    usual = {"budget": {"trials": 1, "failedTrials": 1}, "storage": {"claimName": "storage"}}
    scene.cluster.apply(studies.study(scene.name, trial, **usual | spec), scene.namespace)


def begin_gated(scene, trial=lambda program: {"resource": job(program)}, **spec):
    settings = {"fidelity": {"name": "epoch", "max": 5}, "search": {"sampler": "random", "scheduler": "none"}}
    begin(scene, trial(shell(GATED.format(name=scene.name))), **settings | spec)


def states(scene):
    return [trial["status"] for trial in sorted(scene.items("trials"), key=lambda trial: trial["spec"]["number"])]


def await_gate(scene, attempt=1):
    wanted = [("Running", attempt, 4)]
    scene.until(lambda: [(s["phase"], s["attempt"], s.get("resource")) for s in states(scene)] == wanted)
    scene.until(lambda: len(list(scene.storage.glob(f"{scene.name}-????????/trials/0/starts"))) == 1)


def failure(scene):
    scene.cluster.wait(f"study/{scene.name}", "Failed", scene.namespace)
    return next(each for each in scene.status()["conditions"] if each["type"] == "Failed")


def a_job_takes_values_as_they_are(scene):
    program = shell('echo "got $1 and $V, $#"; echo loss=$(x)', "sh", "$(text)", "--unused=$(unused)")
    program["env"] = [{"name": "V", "value": "$(text)"}]
    parameters = [
        {"name": "x", "type": "float", "min": 1, "max": 2},
        {"name": "text", "type": "categorical", "values": [HOSTILE, "other"]},
        {"name": "unused", "type": "int", "min": 1, "max": 2, "when": {"text": ["other"]}},
        {"name": "seconds", "type": "int", "min": 600, "max": 700},
    ]
    resource = job(program, activeDeadlineSeconds="$(seconds)")
    begin(scene, {"resource": resource}, parameters=parameters, handPicked=[{"text": HOSTILE}])
    [trial] = scene.finish()
    assert trial["status"]["score"] == trial["spec"]["params"]["x"]
    assert f"got {HOSTILE} and {HOSTILE}, 1" in trial["status"]["output"]
    assert not scene.items("jobs")


def pruning_removes_the_job(scene):
    script = 'for e in 1 2 3; do echo "epoch=$e loss=$(trial.number)"; [ $(trial.number)$e != 12 ] || sleep 600; done'
    search = {"sampler": "random", "scheduler": "asha"}
    spec = {"fidelity": {"name": "epoch", "max": 3, "eta": 2}, "search": search, "budget": {"trials": 3}}
    begin(scene, {"resource": job(shell(script))}, **spec)
    assert studies.phases(scene.finish())[:2] == ["Succeeded", "Pruned"]
    scene.until(lambda: not scene.items("jobs,pods"))


def a_crash_is_not_retried(scene):
    begin(scene, {"resource": job(shell("echo loss=1; echo no such data; exit 3"))})
    assert failure(scene)["reason"] == "TooManyFailures"
    [state] = states(scene)
    assert (state["reason"], state["attempt"]) == ("Crashed", 1)
    assert "code 3" in state["message"] and "no such data" in state["message"]


def a_sidecar_does_not_hold_it(scene):
    resource = job(shell("echo loss=0.8"), {"name": "proxy", **shell("echo loss=9; sleep 600")})
    begin(scene, {"resource": resource, "primaryPod": {"container": "main"}})
    assert [trial["status"]["score"] for trial in scene.finish()] == [0.8]


def an_evicted_job_runs_again(scene):
    begin_gated(scene)
    await_gate(scene)
    pod = states(scene)[0]["worker"]
    assert "epoch=4" in scene.cluster.run("halvard", "logs", scene.name, "-n", scene.namespace).stdout
    eviction = json.dumps({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}})
    scene.kubectl("create", f"--raw=/api/v1/namespaces/{scene.namespace}/pods/{pod}/eviction", "-f-", input=eviction)
    await_gate(scene, attempt=2)
    [trial] = scene.finish()
    assert (trial["status"]["score"], trial["status"]["curve"]["steps"]) == (0.5, [1, 2, 3, 4, 5])


def a_queued_job_says_so(scene):
    """Kueue's webhook suspends a Job that has its label, and its controller lifts that."""
    begin(scene, {"resource": job(shell("echo loss=1"), suspend=True), "queue": "team-a", "timeout": "10s"})
    scene.await_obstacle("Queued", "team-a")
    scene.until(lambda: [(state["phase"], state.get("reason")) for state in states(scene)] == [("Pending", "Queued")])
    assert scene.status()["trials"]["pending"] == 1
    [queued] = scene.items("jobs")
    assert queued["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] == "team-a"
    scene.cluster.run("sleep", 11)  # past its timeout
    scene.kubectl("patch", "job", queued["metadata"]["name"], "--patch", '{"spec": {"suspend": false}}')
    [trial] = scene.finish()
    assert trial["status"]["phase"] == "Succeeded" and trial["status"]["attempt"] == 1


def a_queued_worker_says_so(scene):
    """For a pod, Kueue uses a scheduling gate."""
    scene.begin({"queue": "team-b"}, {"schedulingGates": [{"name": "kueue.x-k8s.io/admission"}]})
    scene.await_obstacle("Queued", "team-b")
    [pod] = scene.items("pods")
    scene.kubectl("patch", "pod", pod["metadata"]["name"], "--type=merge", "--patch", '{"spec":{"schedulingGates":[]}}')
    assert studies.phases(scene.finish()) == ["Succeeded"]


def a_slow_job_times_out(scene):
    begin(scene, {"resource": job(shell("sleep 600")), "timeout": "1s"})
    assert "TimedOut" in failure(scene)["message"]


def a_misspelt_job_fails_the_study(scene):
    begin(scene, {"resource": job(shell("true"), backofLimit=1)})
    assert (found := failure(scene))["reason"] == "InvalidWorkload" and "backofLimit" in found["message"]


def a_value_that_the_job_cannot_take_fails_its_trial(scene):
    resource = job(shell("echo loss=1"), activeDeadlineSeconds="$(seconds)")
    parameters = [{"name": "seconds", "type": "categorical", "values": [-7, 600]}]
    begin(scene, {"resource": resource}, parameters=parameters, handPicked=[{"seconds": -7}], budget={"trials": 2})
    assert studies.phases(scene.finish()) == ["Failed", "Succeeded"]


def a_kind_that_is_not_installed_waits(scene):
    begin(scene, {"resource": job(shell("true")) | {"apiVersion": "kubeflow.org/v9", "kind": "TFJob"}})
    scene.await_obstacle("UnknownKind", "kubeflow.org/v9")


def test_jobs(operator, scene):
    scene.play(
        a_job_takes_values_as_they_are,
        pruning_removes_the_job,
        a_crash_is_not_retried,
        a_sidecar_does_not_hold_it,
        an_evicted_job_runs_again,
        a_queued_job_says_so,
        a_queued_worker_says_so,
        a_slow_job_times_out,
        a_misspelt_job_fails_the_study,
        a_value_that_the_job_cannot_take_fails_its_trial,
        a_kind_that_is_not_installed_waits,
    )


def busybox_needs_no_setting(scene):
    begin(scene, shell("echo loss=$(x)"), budget={"trials": 2, "failedTrials": 1})
    assert [t["status"]["score"] - t["spec"]["params"]["x"] for t in scene.finish()] == [0, 0]


def an_unschedulable_pod_takes_an_edit(scene):
    begin(scene, {"image": scene.trial["image"], "args": ["python3", "-c", "print('loss=$(x)')"], "gpus": 99})
    scene.await_obstacle("Unschedulable", "nvidia.com/gpu")
    scene.edit(trial={"gpus": 0})
    assert studies.phases(scene.finish()) == ["Succeeded"]


def a_file_is_read_beside_busybox(scene):
    script = """echo loss=9; echo '{"loss": "$(x)"}' > /metrics/$(trial.number).jsonl"""
    begin(scene, shell(script) | {"metrics": {"file": "/metrics/$(trial.number).jsonl"}})
    [trial] = scene.finish()
    assert trial["status"]["score"] == trial["spec"]["params"]["x"]


def a_pattern_is_applied_to_a_job(scene):
    trial = {"resource": job(shell("echo loss=9; echo the loss is 0.25")), "metrics": {"patterns": [r"(\w+) is (\S+)"]}}
    begin(scene, trial)
    assert [trial["status"]["score"] for trial in scene.finish()] == [0.25]


def two_pods_train_with_gloo(scene):
    """The image borrows this Python, which has torch."""
    folders = dict(enumerate({sys.prefix, sys.base_prefix}))
    mounts = [{"name": f"v{n}", "mountPath": folder, "readOnly": True} for n, folder in folders.items()]
    volumes = [{"name": f"v{n}", "hostPath": {"path": folder}} for n, folder in folders.items()]
    (scene.storage / "gloo.py").write_text(GLOO)
    trial = {
        "image": scene.trial["image"],
        "nodes": 2,
        "command": [sys.executable, "-m", "torch.distributed.run", "/halvard/storage/gloo.py"],
        "podTemplate": {"spec": {"containers": [{"name": "trial", "volumeMounts": mounts}], "volumes": volumes}},
    }
    begin(scene, trial)
    [trial] = scene.finish()
    assert trial["status"]["metrics"] | {"loss": pytest.approx(5, abs=1e-3), "size": 2} == trial["status"]["metrics"]
    scene.until(lambda: not scene.items("pods,services"))


def a_lost_node_is_not_blamed(scene):
    begin_gated(scene, lambda program: program | {"nodes": 2})
    await_gate(scene)
    scene.kubectl("delete", "pod", f"{states(scene)[0]['worker']}-1", "--wait=false")
    await_gate(scene, attempt=2)
    assert studies.phases(scene.finish()) == ["Succeeded"]


def a_crash_of_any_rank_is_blamed(scene):
    begin(
        scene, shell("[ $(RANK) = 0 ] && exec sleep 600; echo rank $RANK of $WORLD_SIZE broke; exit 1") | {"nodes": 2}
    )
    assert "rank 1 of 2 broke" in failure(scene)["message"]


def test_bare_pods(operator, scene):
    scene.play(
        busybox_needs_no_setting,
        an_unschedulable_pod_takes_an_edit,
        a_file_is_read_beside_busybox,
        a_pattern_is_applied_to_a_job,
        two_pods_train_with_gloo,
        a_lost_node_is_not_blamed,
        a_crash_of_any_rank_is_blamed,
    )


def test_kinds_whose_controllers_are_played_by_the_test(operator, scene):
    crds = [kind.crd() for kind in controllers.KINDS]
    scene.cluster.apply({"apiVersion": "v1", "kind": "List", "items": crds})

    def script(kind):
        def next_workload(scene, seen):
            return scene.until(lambda: [each for each in scene.items(kind.plural) if each["metadata"]["name"] != seen])[
                0
            ]

        def set_status(scene, name, status):
            patch = json.dumps({"status": status})
            scene.kubectl("patch", kind.plural, name, "--subresource=status", "--type=merge", "--patch", patch)

        def play(scene):
            begin(scene, {"resource": kind.resource(shell("echo loss=$(x)"))}, budget={"trials": 2})
            first = next_workload(scene, None)
            name, pod = first["metadata"]["name"], kind.start_pods(scene, first)
            scene.until(lambda: scene.cluster.get("pod", pod, scene.namespace)["status"]["phase"] == "Succeeded")
            assert states(scene)[0]["phase"] in ("Pending", "Running"), "only its status can end it"
            set_status(scene, name, kind.succeeded)
            set_status(scene, next_workload(scene, name)["metadata"]["name"], kind.failed)
            good, bad = scene.finish()
            assert good["status"]["score"] == good["spec"]["params"]["x"]
            assert bad["status"]["reason"] == "WorkloadFailed" and "said so" in bad["status"]["message"]
            assert not scene.items(kind.plural)

        play.__name__ = kind.kind.lower()
        return play

    scene.play(*map(script, controllers.KINDS))


def test_a_study_lends_no_right_that_its_author_lacks(operator, cluster, namespace):
    def refusal(resource, **spec):
        manifest = studies.study("s", {"resource": resource, **SIGNS}, **spec)
        return cluster.apply(manifest, namespace, "--dry-run=server", "--as=ann", check=False).stderr

    def grant(name, resources):
        cluster.kubectl("create", "role", name, "-n", namespace, "--verb=create,get", f"--resource={resources}")
        cluster.kubectl("create", "rolebinding", name, "-n", namespace, f"--role={name}", "--user=ann")

    scene, plain = Scene(cluster, namespace, None, {}), job(shell("true"))
    grant("first", "studies,pods")
    scene.until(lambda: "takes the right to create a Job.batch" in refusal(plain))
    grant("second", "jobs")
    scene.until(lambda: refusal(plain) == "")
    assert "is not allowed" in refusal({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding"})
    assert "create ConfigMaps" in refusal(plain, publish={"configMap": "best"})


def test_a_new_operator_takes_workloads_over_and_creates_only_allowed_kinds(scene, start_operator, release):
    release.uninstall()
    kept, ended, revised, refused = (replace(scene, name=name) for name in ("kept", "ended", "revised", "refused"))
    first = start_operator()
    begin_gated(kept)
    begin_gated(revised)
    begin_gated(ended, lambda program: program)
    begin(refused, {"resource": job(shell("true")) | {"apiVersion": "apps/v1", "kind": "Deployment"}, **SIGNS})
    assert failure(refused)["reason"] == "KindNotAllowed"
    for each in (kept, ended, revised):
        await_gate(each)

    first.process.kill()
    ended.let_go()
    revised.edit(trial={"resource": None, **studies.command(scene.trial["image"])})
    scene.until(lambda: [pod["status"]["phase"] for pod in ended.items("pods")] == ["Succeeded"])
    start_operator()

    for each in (ended, kept):
        [state] = [trial["status"] for trial in each.finish()]
        assert (state["score"], state["attempt"], state["curve"]["steps"]) == (0.5, 1, [1, 2, 3, 4, 5])
    scene.until(lambda: [state["phase"] for state in states(revised)] == ["Pruned", "Succeeded"])
    scene.until(lambda: not revised.items("jobs"))
