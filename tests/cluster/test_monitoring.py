"""Every alert and every query of the dashboard, as Helm renders them, against a real Prometheus and operator."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from string import Template

import pytest
import yaml

from tests.support import studies
from tests.support.cluster import Cluster, Release, eventually
from tests.support.cluster.prometheus import Prometheus
from tests.support.cluster.release import CHART
from tests.support.studies import Manifest

TRAIN = """
import os, signal, time

def main(trial):
    trial.report(loss=trial.params["x"])
    time.sleep(0.2 if trial.number < 10 else 3600)

def half_failing(trial):
    time.sleep(0.2 if trial.number < 40 else 3600)
    return 1 / (1 - trial.number % 2)

def seldom_failing(trial):
    time.sleep(0.03 if trial.number < 150 else 3600)
    return 1 / ((trial.number + 1) % 10)

def preempted(trial):
    time.sleep(1.5)
    os.kill(1, signal.SIGTERM)
    time.sleep(3600)
"""


def render(cluster: Cluster, *settings: str) -> dict[str, list[Manifest]]:
    arguments = [f"--set={setting}" for setting in ("crds.install=false", *settings)]
    text = cluster.helm("template", Release.name, CHART, f"--namespace={Release.namespace}", *arguments).stdout
    resources = list(filter(None, yaml.safe_load_all(text)))
    return {first["kind"]: [each for each in resources if each["kind"] == first["kind"]] for first in resources}


@pytest.fixture(scope="module")
def chart(cluster: Cluster) -> dict[str, list[Manifest]]:
    switches = "alerts.enabled=true,dashboard.enabled=true,podMonitors.operator=true,podMonitors.trials=true"
    return render(cluster, switches, "alerts.labels.release=ours")


@pytest.fixture
def prometheus(cluster: Cluster, chart: dict, tmp_path: Path) -> Iterator[Prometheus]:
    """With the chart's rules, except that none waits for minutes before it fires."""
    [group] = chart["PrometheusRule"][0]["spec"]["groups"]
    assert all(re.fullmatch(r"\d+m", rule.get("for", "0m")) for rule in group["rules"])
    rules = {"groups": [group | {"rules": [rule | {"for": "0s"} for rule in group["rules"]]}]}
    with Prometheus.start(cluster, chart["PodMonitor"], rules, tmp_path) as server:
        yield server


def dashboard_queries(chart: dict, namespace: str) -> Iterator[tuple[str, list[str]]]:
    """Each as a query that finds only real numbers, with the labels that its menu or its legend needs."""
    dashboard = json.loads(chart["ConfigMap"][0]["data"]["halvard.json"])
    assert all(panel["gridPos"].keys() == set("xywh") for panel in dashboard["panels"])
    menus = [variable for variable in dashboard["templating"]["list"] if variable["type"] == "query"]
    chosen = {"namespace": namespace, "study": ".*", "metric": "loss"}
    assert [menu["name"] for menu in menus] == list(chosen)
    wanted = [re.fullmatch(r"label_values\((.+), (\w+)\)", menu["query"]).groups() for menu in menus]
    for target in (target for panel in dashboard["panels"] for target in panel["targets"]):
        wanted.append((target["expr"], *re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))))
    for expression, *labels in wanted:
        filled = Template(expression).substitute(chosen, __rate_interval="5m")
        yield f"count by ({', '.join(labels)}) (({filled}) > -Inf)", labels


def test_both_are_optional_and_take_their_labels(cluster: Cluster, chart: dict) -> None:
    assert not {"PrometheusRule", "ConfigMap"} & render(cluster).keys()
    assert chart["PrometheusRule"][0]["metadata"]["labels"]["release"] == "ours"
    assert chart["ConfigMap"][0]["metadata"]["labels"]["grafana_dashboard"] == "1"


def test_each_alert_fires_for_its_own_trouble_and_each_panel_has_data(
    cluster: Cluster, prometheus: Prometheus, operator: Release, chart: dict, namespace: str, python_image: str
) -> None:
    trial = studies.function(cluster, namespace, python_image, TRAIN)

    def start(name: str, changes: Manifest, **spec: object) -> None:
        budget = {"trials": 5000, "failedTrials": 5000}
        cluster.apply(studies.study(name, trial | changes, budget=budget, **spec), namespace)

    def fire(expected: dict[tuple[str, str | None], str]) -> bool:
        alerts = {(a["labels"]["alertname"], a["labels"].get("study")): a["annotations"] for a in prometheus.firing()}
        assert alerts.keys() == expected.keys()
        assert all(re.search(words, alerts[alert]["summary"]) for alert, words in expected.items()), alerts
        assert not re.search(r"error expanding|<no value>|RELEASE_", json.dumps(list(alerts.values())))
        return True

    eventually(lambda: prometheus.query("halvard_leader == 1"))
    eventually(lambda: fire({}))

    start("healthy", {})
    start("seldom-failing", {"function": "train:seldom_failing"})
    start("follower", {}, warmStart=[{"study": "healthy"}])
    start("preempted", {"function": "train:preempted"})
    start("half-failing", {"function": "train:half_failing"})
    start("huge", {"gpus": 99})
    start("misspelt", {"env": [{"name": "A", "value": "$(X)"}]})
    # The API server takes a list as a setting, and the operator cannot read that Trial.
    start("broken", {}, suspend=True)
    owner = {"halvard.dev/study-uid": cluster.get("study", "broken", namespace)["metadata"]["uid"]}
    stray = {"metadata": {"name": "stray", "labels": owner}, "spec": {"number": 0, "params": {"x": [1]}}}
    cluster.apply({"apiVersion": "halvard.dev/v1alpha1", "kind": "Trial"} | stray, namespace)
    start("broken", {})

    # These two come close to an alert, and must raise none.
    eventually(lambda: prometheus.query('delta(halvard_study_trials{study="seldom-failing", phase="Failed"}[1h]) > 5'))
    eventually(lambda: prometheus.query('halvard_study_condition{study="follower", reason="SourceUnfinished"}'))
    errors, absence = {("HalvardLoopErrors", None): "loop"}, {("HalvardNoLeader", None): "No Halvard operator"}
    troubles = {
        ("HalvardStudyWaiting", "huge"): rf"{namespace}/huge is waiting: Unschedulable\.",
        ("HalvardStudyWaiting", "broken"): "OperatorError",
        ("HalvardStudyFailed", "misspelt"): "has failed: InvalidSpec",
        ("HalvardTrialsFailing", "half-failing"): r"had \d+ trials fail",
        ("HalvardTrialsRepeated", "preempted"): r"had to repeat \d+ runs",
    }
    eventually(lambda: fire(troubles | errors), interval=1)

    eventually(lambda: prometheus.query('halvard_trial_metric{study="healthy", trial="10"}'))
    for query, labels in dashboard_queries(chart, namespace):
        assert [list(found) for found, _ in prometheus.query(query)][:1] == [sorted(labels)], query
    # A misspelt name after `unless` would change no result.
    names = set(re.findall(r"halvard_\w+", json.dumps([chart["PrometheusRule"], chart["ConfigMap"]])))
    assert names <= {found["__name__"] for found, _ in prometheus.query('{__name__=~"halvard_.+"}')}
    best = cluster.get("study", "healthy", namespace)["status"]["best"]["score"]
    assert [value for _, value in prometheus.query('halvard_study_best_score{study="healthy"}')] == [best]

    cluster.kubectl("delete", "studies", "--all", "--namespace", namespace)
    eventually(lambda: fire(errors))
    eventually(lambda: not prometheus.query(f'{{study_namespace="{namespace}"}}'))

    operator.uninstall()
    eventually(lambda: fire(errors | absence))

    rules = chart["PrometheusRule"][0]["spec"]["groups"][0]["rules"]
    assert {rule["alert"] for rule in rules} == {name for name, _ in troubles | errors | absence}
