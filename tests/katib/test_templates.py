"""Trial templates, their placeholders and their collectors."""

import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard.katib import shell
from halvard.katib.notes import Notes
from halvard_trial.placeholders import expand
from tests.katib.experiments import COMMAND, experiment, imported, job, listed, refusal

P0 = "${trialParameters.p0}"
QUEUE = {"labels": {"kueue.x-k8s.io/queue-name": "team"}}


def test_a_plain_job_keeps_all_that_it_says() -> None:
    mounts, volumes = [{"name": "d", "mountPath": "/d"}], [{"name": "d", "emptyDir": {}}]
    container = {"resources": {"limits": {"nvidia.com/gpu": "2", "cpu": 1}}, "volumeMounts": mounts, "workingDir": "/d"}
    workload = job(container, {"volumes": volumes}, activeDeadlineSeconds=60, backoffLimit=3, suspend=True)
    result = imported(experiment(workload | {"metadata": QUEUE}))
    assert result.trial == {
        "image": "example/work:1",
        "command": ["python3", "train.py", "--rate=$(rate)"],
        "workingDir": "/d",
        "resources": {"limits": {"cpu": 1}},
        "gpus": 2,
        "timeout": "60s",
        "queue": "team",
        "podTemplate": {"spec": {"containers": [{"name": "trial", "volumeMounts": mounts}], "volumes": volumes}},
    }
    assert "the Job tried it again" in result.notes


@pytest.mark.parametrize(
    "workload",
    [
        job({"image": f"example/work:{P0}"}),
        job({"resources": {"limits": {"cpu": P0}}}),
        job({"env": [{"name": "N", "valueFrom": {"resourceFieldRef": {"containerName": "work"}}}]}),
        job(completions=2),
        job() | {"metadata": {"annotations": {"team": "a"}}},
    ],
)
def test_any_other_job_stays_a_job(workload: dict) -> None:
    trial = imported(experiment(workload)).trial
    assert list(trial) == ["resource"]
    assert trial["resource"]["spec"]["template"]["spec"]["restartPolicy"] == "Never"


def test_only_what_differs_from_the_kinds_defaults_is_written() -> None:
    def replica() -> dict:
        return {"template": job({"name": "pytorch", "command": [f"python train.py {P0}"]})["spec"]["template"]}

    replicas = {"pytorchReplicaSpecs": {"Master": replica(), "Worker": replica()}}
    workload = {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "spec": replicas}
    template = {
        "primaryContainerName": "pytorch",
        "primaryPodLabels": {"training.kubeflow.org/job-role": "master"},
        "successCondition": 'status.conditions.#(type=="Succeeded")#|#(status=="True")#',
        "failureCondition": 'status.[@this].#(phase=="Broken")#',
    }
    trial = imported(experiment(workload, template)).trial
    replicas = trial.pop("resource")["spec"]["pytorchReplicaSpecs"].values()
    assert trial == {"failedWhen": {"field": "status.phase", "values": ["Broken"]}}
    commands = [each["template"]["spec"]["containers"][0]["command"] for each in replicas]
    assert commands == [["python", "train.py", "$(rate)"], ["python train.py $(rate)"]]  # Katib wraps only the first
    assert "is GJSON that has no equivalent" in refusal(experiment(workload, template | {"successCondition": "a>1"}))
    assert "successCondition: is needed for a Spark" in refusal(experiment(workload | {"kind": "Spark"}))


def test_a_string_field_does_not_get_a_number() -> None:
    result = imported(experiment(job(pod={"priorityClassName": P0}), parameters=[listed("x", "1", "2")]))
    assert result.spec["parameters"][0]["values"] == ["1", "2"]


def test_dollars_keep_their_meaning() -> None:
    env = [{"name": "rate", "value": "fixed"}, {"name": "PRICE", "value": f"$$5 ${P0} $(rate)"}]
    trial = imported(experiment(job({"env": env}))).trial
    assert trial["command"][-1] == "--rate=$(rate.tuned)"
    assert expand(trial["env"][1]["value"], {"rate.tuned": 0.5, "rate": "fixed"}) == "$5 $0.5 fixed"

    workload = job({"args": ["$(params.rate)"]}) | {"metadata": {"annotations": {"a": f"$$ ${P0}"}}}
    annotation = imported(experiment(workload)).trial["resource"]["metadata"]["annotations"]["a"]
    assert expand(annotation, {"rate": 0.5}) == "$$ $0.5"

    from_elsewhere = job({"command": [*COMMAND, "$(RATE)"], "envFrom": [{"configMapRef": {"name": "c"}}]})
    assert imported(experiment(from_elsewhere)).trial["command"][-1].endswith("--rate=$(rate.tuned) $(RATE)")


def test_references_to_metadata() -> None:
    references = [
        "--rate",
        "${trialSpec.Name}",
        "${trialSpec.Namespace}",
        "${trialSpec.Kind}",
        "${trialSpec.Labels[a]}",
    ]
    template = {"trialParameters": [{"name": f"p{i}", "reference": each} for i, each in enumerate(references)]}
    workload = job({"args": [f"${{trialParameters.p{i}}}" for i in range(1, 5)]}) | {"metadata": {"labels": {"a": "b"}}}
    body = experiment(workload, template)
    assert "give one in the Experiment's metadata.namespace" in refusal(body)
    body["metadata"]["namespace"] = "lab"
    container = imported(body).trial["resource"]["spec"]["template"]["spec"]["containers"][0]
    assert container["args"] == ["$(trial.workload)", "lab", "Job", "b"]
    assert "${trialParameters.p1} is never filled in" in refusal(experiment(workload))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["python a.py", f"--x '{P0} b'"], ["python", "a.py", "--x", "$(rate) b"]),
        (["cd /w &&", "./run", P0], ["sh", "-c", "cd /w && ./run $(rate)"]),
        (["A=1", "./run", P0], ["sh", "-c", "A=1 ./run $(rate)"]),
        (["./run", "$HOME", P0], ["sh", "-c", "./run $HOME $(rate)"]),
        (["bash", "-c", "./run", P0], ["bash", "-c", "./run $(rate)"]),
        (["sh", "-c", f"./run '{P0}' | tee"], ["sh", "-c", "./run '$(rate)' | tee"]),
        (["python", "-u", "-c", f"print({P0})"], ["python", "-u", "-c", "print($(rate))"]),
    ],
)
def test_katibs_shell(words: list[str], expected: list[str]) -> None:
    assert imported(experiment(job({"command": words}))).trial["command"] == expected


def test_a_value_that_the_shell_would_split_is_still_split() -> None:
    parameters = [listed("flags", "--a 1", "")]
    assert imported(experiment(parameters=parameters)).trial["command"][:2] == ["sh", "-c"]
    assert "give that as command" in refusal(experiment(job({"command": None, "args": [P0]}), parameters=parameters))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.text(" \t'\"\\ab=,{}!%^é#~", max_size=5), max_size=4))
def test_the_program_gets_what_a_real_shell_gave_it(words: list[str]) -> None:
    container = {"command": ["printf", "%s@"], "args": words}
    katibs = subprocess.run(["sh", "-c", " ".join(["printf", "%s@", *words])], capture_output=True)
    shell.unjoin(container, set(), "", Notes())
    ours = subprocess.run([*container["command"], *container.get("args", [])], capture_output=True)
    assert (ours.stdout, ours.returncode) == (katibs.stdout, katibs.returncode)


def test_a_template_in_a_config_map() -> None:
    text = """
        apiVersion: batch/v1
        kind: Job
        spec:
          template:
            spec:
              containers:
                - {name: work, image: a, command: [run, --rate=${trialParameters.p0}]}
    """
    source = {"configMapName": "templates", "configMapNamespace": "lab", "templatePath": "job.yaml"}
    body = experiment(template={"trialSpec": None, "configMap": source})
    config_map = {
        "kind": "ConfigMap",
        "metadata": {"name": "templates", "namespace": "lab"},
        "data": {"job.yaml": text},
    }
    result = imported(config_map, body)
    assert (result.trial, result.notes) == ({"image": "a", "command": ["run", "--rate=$(rate)"]}, "")
    assert "did you mean job.yml?" in refusal(body, config_map | {"data": {"job.yml": text}})
    config_map["metadata"]["namespace"] = "other"
    assert "kubectl get configmap templates -n lab -o yaml" in refusal(body, config_map)


def collected(kind: str, workload: dict | None = None, **source: object) -> dict:
    return experiment(workload, metricsCollectorSpec={"collector": {"kind": kind}, "source": source})


def test_collectors() -> None:
    default = imported(collected("File")).trial
    assert default["metrics"] == {"file": "/var/log/katib/metrics.log"}
    assert default["podTemplate"]["spec"]["containers"][0]["volumeMounts"][0]["mountPath"] == "/var/log/katib"
    path = {"path": "/out/m.json", "format": "JSON"}
    named = imported(collected("File", job({"args": ["--log=/out/m.json"]}), fileSystemPath=path)).trial
    assert [named["metrics"]["file"], *named["args"]] == [
        "$(trial.directory)/m.json",
        "--log=$(trial.directory)/m.json",
    ]
    assert "podTemplate" not in named
    assert imported(collected("TensorFlowEvent")).trial["metrics"] == {"tensorboard": "/var/log/katib/tfevent/"}
    endpoint = imported(collected("PrometheusMetric", httpGet={"port": 9000})).trial["metrics"]
    assert endpoint == {"endpoint": {"port": 9000, "path": "/metrics"}}
    assert "source.httpGet: is not for a StdOut collector" in imported(collected("StdOut", httpGet={"port": 1})).notes
    assert "use kind File" in refusal(collected("Custom"))
    assert "a print of name=value" in refusal(collected("Push"))


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        (r"([[:alpha:]]+)[[:space:]]([[:digit:].]+)\z", "loss 0.5"),
        (r"\Q[*]\E(?<name>\w+)\x{2192}(?P<value>[\d.]+)", "[*]loss→0.5"),
        (r"(?i)([[\w||]+){,}([\d.]+)", "loss{,}0.5"),
    ],
)
def test_go_patterns(pattern: str, line: str) -> None:
    [translated] = imported(collected("StdOut", filter={"metricsFormat": [pattern]})).trial["metrics"]["patterns"]
    assert re.findall(translated, line) == [("loss", "0.5")]
    assert not re.compile(translated).groupindex


@pytest.mark.parametrize(
    "pattern", [r"(\pL+)=(\d+)", r"(?U)(\w+)=(\d+)", r"([[:^alpha:]])(\d)", r"loss=(\d+)", "(a)(b"]
)
def test_patterns_that_cannot_be_carried_over(pattern: str) -> None:
    assert "metricsFormat[0]: " in refusal(collected("StdOut", filter={"metricsFormat": [pattern]}))
