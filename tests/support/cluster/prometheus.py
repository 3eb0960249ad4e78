"""A real Prometheus server, set up from the chart's resources as the Prometheus Operator would do it."""

import contextlib
import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

import yaml

from tests.support.cluster.cluster import Cluster

ADDRESS = "127.0.0.1:9090"  # in the cluster's own network
PORT_NAME = "__meta_kubernetes_pod_container_port_name"
FETCH = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).read().decode())"


@dataclass(frozen=True)
class Prometheus:
    cluster: Cluster

    @classmethod
    @contextlib.contextmanager
    def start(cls, cluster: Cluster, monitors: list[dict], rules: dict, folder: Path) -> Iterator[Self]:
        """Takes PodMonitors and a PrometheusRule's spec. It scrapes and evaluates each second."""
        settings = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "scrape_configs": [_scrape_job(cluster, monitor) for monitor in monitors],
            "rule_files": ["rules.yaml"],
        }
        (folder / "rules.yaml").write_text(yaml.safe_dump(rules))
        (config := folder / "prometheus.yaml").write_text(yaml.safe_dump(settings))
        flags = [f"--config.file={config}", f"--storage.tsdb.path={folder}", f"--web.listen-address={ADDRESS}"]
        with cluster.popen("prometheus", *flags, stdin=subprocess.DEVNULL):
            yield cls(cluster)

    def query(self, expression: str) -> list[tuple[dict[str, str], float]]:
        return [(found["metric"], float(found["value"][1])) for found in self._get("query", query=expression)["result"]]

    def firing(self) -> list[dict[str, Any]]:
        return [alert for alert in self._get("alerts")["alerts"] if alert["state"] == "firing"]

    def _get(self, endpoint: str, **arguments: str) -> Any:
        url = f"http://{ADDRESS}/api/v1/{endpoint}?{urlencode(arguments)}"
        result = self.cluster.run(sys.executable, "-S", "-c", FETCH, url, check=False)
        assert result.returncode == 0, f"{arguments}: {result.stderr}"
        return json.loads(result.stdout)["data"]


def _scrape_job(cluster: Cluster, monitor: dict) -> dict:
    selector, [endpoint] = monitor["spec"]["selector"], monitor["spec"]["podMetricsEndpoints"]
    terms = [f"{key}={value}" for key, value in selector.get("matchLabels", {}).items()]
    terms += [term["key"] for term in selector.get("matchExpressions", []) if term["operator"] == "Exists"]
    pods = {"role": "pod", "label": ",".join(terms)}
    relabelings = [
        {"sourceLabels": ["__meta_kubernetes_namespace"], "targetLabel": "namespace"},
        {"sourceLabels": ["__meta_kubernetes_pod_name"], "targetLabel": "pod"},
        {"action": "keep", "sourceLabels": [PORT_NAME], "regex": endpoint.get("port", ".*")},
        *endpoint.get("relabelings", []),
    ]
    return {
        "job_name": monitor["metadata"]["name"],
        "kubernetes_sd_configs": [{"role": "pod", "kubeconfig_file": str(cluster.kubeconfig), "selectors": [pods]}],
        "relabel_configs": [{key.replace("Label", "_label"): rule[key] for key in rule} for rule in relabelings],
    }
