"""A real Prometheus server, set up from the chart's resources as the Prometheus Operator would do it."""

import contextlib
import json
import socket
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

import yaml

from tests.support.cluster import tools
from tests.support.cluster.cluster import Cluster, eventually

ADDRESS = "10.99.0.1:9090"  # the node's, in the cluster's own network
PASSWORD, PASSWORD_HASH = "open sesame", "$2b$04$0BICNpqJXcZIdeRVFue90.JrlL0wb/TeIqLXSpCrfOxZulYYs3mtq"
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


@contextlib.contextmanager
def on_loopback(targets: list[int], folder: Path) -> Iterator[dict[str, str]]:
    """Gives the `url` and `caFile` of one that needs no cluster, scrapes these ports and lets in the user `me`."""
    key, certificate, log = folder / "key.pem", folder / "certificate.pem", folder / "log"
    request = "req -x509 -nodes -newkey rsa:2048 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    tools.run("openssl", *request.split(), "-keyout", key, "-out", certificate)
    job = {"job_name": "ports", "static_configs": [{"targets": [f"127.0.0.1:{port}" for port in targets]}]}
    tls = {"cert_file": str(certificate), "key_file": str(key)}
    files = {
        "config.file": {"global": {"scrape_interval": "1s"}, "scrape_configs": [job]},
        "web.config.file": {"tls_server_config": tls, "basic_auth_users": {"me": PASSWORD_HASH}},
    }
    for name, settings in files.items():
        (folder / name).write_text(yaml.safe_dump(settings))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [tools.install() / "bin/prometheus", *(f"--{name}={name}" for name in files)]
    with (
        log.open("w") as output,
        subprocess.Popen([*command, f"--web.listen-address={address}"], cwd=folder, stderr=output) as process,
    ):
        try:
            eventually(lambda: "ready to receive" in log.read_text())
            yield {"url": f"https://{address}", "caFile": str(certificate)}
        finally:
            process.kill()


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
