"""Whole studies on a real cluster, with the image from the Dockerfile and the operator from the chart."""

import json
from collections.abc import Iterator
from pathlib import Path

import pytest
import yaml

from tests.support import studies
from tests.support.cluster import REPOSITORY, Cluster, Release, eventually, images
from tests.support.cluster.prometheus import Prometheus
from tests.support.cluster.release import CHART
from tests.support.local import run_here
from tests.support.studies import Manifest

DIGITS = REPOSITORY / "examples/digits"


@pytest.fixture(scope="module")
def digits(cluster: Cluster) -> Manifest:
    """The example's manifest as kubectl reads it, with its image on the node."""
    arguments = ["--local", "--filename", DIGITS / "study.yaml", "--type=merge", "--patch={}", "--output=json"]
    manifest = json.loads(cluster.kubectl("patch", *arguments).stdout)
    images.example(cluster, DIGITS, manifest["spec"]["trial"]["image"])
    return manifest


@pytest.fixture
def two_gpus(cluster: Cluster) -> Iterator[None]:
    cluster.offer_gpus(2)
    yield
    cluster.offer_gpus(0)


@pytest.fixture
def prometheus(cluster: Cluster, tmp_path: Path) -> Iterator[Prometheus]:
    """A server that scrapes what the chart's PodMonitors select."""
    switches = "--set=podMonitors.operator=true,podMonitors.trials=true"
    monitors = cluster.helm("template", Release.name, CHART, switches, "--show-only=templates/pod-monitors.yaml").stdout
    with Prometheus.start(cluster, list(yaml.safe_load_all(monitors)), {"groups": []}, tmp_path) as server:
        yield server


def test_the_digits_example_prunes_finds_a_good_model_and_leaves_no_pod(
    cluster: Cluster, operator: Release, namespace: str, digits: Manifest
) -> None:
    cluster.kubectl("apply", "--filename", DIGITS / "study.yaml", "--namespace", namespace)
    trials = studies.finish(cluster, namespace, "digits")

    assert len(trials) == digits["spec"]["budget"]["trials"]
    assert set(studies.phases(trials)) == {"Succeeded", "Pruned"}
    assert cluster.get("study", "digits", namespace)["status"]["best"]["metrics"]["accuracy"] >= 0.97
    eventually(lambda: not cluster.items("pods", namespace))


@pytest.mark.usefixtures("two_gpus")
def test_two_gpus_run_two_trials_at_once_and_never_three(
    cluster: Cluster, operator: Release, namespace: str, python_image: str
) -> None:
    # Each trial reads the node's clock itself, so what the operator believes plays no part.
    program = "import time; began = time.time(); time.sleep(6); print(f'loss=$(x) began={began} ended={time.time()}')"
    trial = {"image": python_image, "command": ["python3", "-c", program], "gpus": 1}
    cluster.apply(studies.study("gpus", trial, parallelism=4, budget={"trials": 5}), namespace)
    trials = studies.finish(cluster, namespace, "gpus")

    assert studies.phases(trials) == ["Succeeded"] * 5
    spans = [(trial["status"]["metrics"]["began"], trial["status"]["metrics"]["ended"]) for trial in trials]
    assert max(sum(began <= moment < ended for began, ended in spans) for moment, _ in spans) == 2


def test_prometheus_finds_the_trials_and_the_operator(
    cluster: Cluster, operator: Release, namespace: str, python_image: str, prometheus: Prometheus
) -> None:
    source = (
        "import time\ndef main(trial):\n    trial.report(loss=trial.params['x'])\n    time.sleep(3600 * trial.number)\n"
    )
    shared = studies.function(cluster, namespace, python_image, source) | {"perWorker": 2}
    cluster.apply(studies.study("watched", shared, parallelism=2), namespace)

    [(_, loss)] = eventually(lambda: prometheus.query('halvard_trial_metric{study="watched",trial="1",metric="loss"}'))

    [second] = [trial for trial in cluster.items("trials", namespace) if trial["spec"]["number"] == 1]
    assert loss == second["spec"]["params"]["x"]
    eventually(lambda: prometheus.query('halvard_trial_metric{study="watched",trial="2"}'))  # in the pod's other slot
    eventually(lambda: prometheus.query('halvard_studies{phase="Running"} > 0'))
    eventually(lambda: prometheus.query('halvard_trials_total{phase="Succeeded"} > 0'))


def test_an_image_with_nothing_but_python_runs_a_function_and_a_command(
    cluster: Cluster, operator: Release, namespace: str, python_image: str
) -> None:
    source = "def main(trial): return trial.params['x']"
    cluster.apply(studies.study("function", studies.function(cluster, namespace, python_image, source)), namespace)
    cluster.apply(studies.study("command", studies.command(python_image)), namespace)

    for name, pods in (("function", 1), ("command", 3)):
        trials = studies.finish(cluster, namespace, name)
        assert studies.phases(trials) == ["Succeeded"] * 3
        assert all(trial["status"]["metrics"]["loss"] == trial["spec"]["params"]["x"] for trial in trials)
        assert len({trial["status"]["worker"] for trial in trials}) == pods


def test_one_seed_tries_the_same_settings_on_a_cluster_and_here(
    cluster: Cluster, operator: Release, namespace: str, digits: Manifest, tmp_path: Path
) -> None:
    spec = digits["spec"] | {"search": {"sampler": "random", "seed": 7}, "budget": {"trials": 12}}
    manifest = tmp_path / "study.yaml"
    manifest.write_text(yaml.safe_dump(digits | {"spec": spec}))
    (tmp_path / "train.py").write_text((DIGITS / "train.py").read_text())

    cluster.kubectl("apply", "--filename", manifest, "--namespace", namespace)
    here = run_here(manifest, tmp_path / "study")
    there = studies.finish(cluster, namespace, "digits")

    assert len(here) == 12
    assert [trial["spec"]["params"] for trial in there] == [trial["spec"]["params"] for trial in here]
