"""Starts a cluster and talks to it."""

import base64
import contextlib
import ctypes
import functools
import json
import os
import shutil
import ssl
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlencode

import yaml

from tests.support.cluster import tools

BUSYBOX = "localhost/busybox:test"  # every cluster has it

_OURS = "/apis/halvard.dev/v1alpha1/namespaces/{}"
POLLED = {
    "study": f"{_OURS}/studies",
    "trials": f"{_OURS}/trials",
    "pods": "/api/v1/namespaces/{}/pods",
    "leases": "/apis/coordination.k8s.io/v1/namespaces/{}/leases",
}
SELECTORS = {"--selector": "labelSelector", "--field-selector": "fieldSelector"}

T = TypeVar("T")


def eventually(check: Callable[[], T], timeout: float = 120, interval: float = 0.25) -> T:
    """Calls `check` until it returns something true, and returns that. A failed assertion counts as "not yet"."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            outcome = check()
            assert outcome, f"still {outcome!r} after {timeout} s"
            return outcome
        except AssertionError:
            if time.monotonic() > deadline:
                raise
        time.sleep(interval)


@dataclass(frozen=True)
class Cluster:
    """A running cluster. It has a network of its own, so every client goes through `run` or `popen`."""

    directory: Path

    @classmethod
    @contextlib.contextmanager
    def start(cls) -> Iterator[Self]:
        """A new cluster, which stops at the end of the `with` block or when this process dies."""
        prefix = tools.install()
        directory = Path(tempfile.mkdtemp(prefix="halvard-cluster-"))
        path = os.pathsep.join([str(prefix / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
        with (directory / "up.log").open("w") as log:
            process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "TERM", tools.HERE / "up", directory],
                env=os.environ | {"PATH": path, "CNI_PATH": str(prefix / "lib/cni")},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            eventually(lambda: (directory / "ready").exists() or process.poll() is not None, timeout=300)
            if process.returncode is not None:
                raise RuntimeError(f"No cluster; see {directory / 'log'}\n{(directory / 'up.log').read_text()}")
            yield cls(directory)
        finally:
            process.terminate()
            process.wait()
            if (directory / "ready").exists():
                shutil.rmtree(directory, ignore_errors=True)

    @property
    def kubeconfig(self) -> Path:
        return self.directory / "kubeconfig"

    def run(self, *command: object, **options: Any) -> subprocess.CompletedProcess[str]:
        """Runs a command in the cluster's network, as its administrator. Raises on failure, unless `check=False`."""
        return tools.run(self.directory / "enter", *command, **options)

    @contextlib.contextmanager
    def popen(self, *command: object, **options: Any) -> Iterator[subprocess.Popen[str]]:
        """Keeps a command running in the cluster's network until the end of the `with` block."""
        with subprocess.Popen([self.directory / "enter", *map(str, command)], text=True, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    def inside(self, function: Callable[[], T]) -> T:
        """Calls it on a thread in the cluster's network. Threads that it starts are there too."""

        def call() -> T:
            with (self.directory / "ns/net").open() as network:
                assert ctypes.CDLL(None).setns(network.fileno(), 0) == 0
            return function()

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(call).result()

    def fetch(self, url: str) -> tuple[int, str]:
        """The status and text of a page in the cluster's network. The status is 0 if there is no answer."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with self.inside(lambda: direct.open(url, timeout=30)) as reply:
                return reply.status, reply.read().decode()
        except OSError as error:
            return getattr(error, "code", 0), str(error)

    def kubectl(self, *args: object, input: str | None = None, check: bool = True) -> subprocess.CompletedProcess[str]:
        return self.run("kubectl", *args, input=input, check=check)

    def helm(self, *args: object, input: str | None = None, check: bool = True) -> subprocess.CompletedProcess[str]:
        return self.run("helm", *args, input=input, check=check)

    def apply(
        self, manifest: dict[str, Any] | str, namespace: str = "default", *args: object, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Applies an object, or YAML text."""
        text = manifest if isinstance(manifest, str) else json.dumps(manifest)
        return self.kubectl("apply", "--namespace", namespace, "--filename=-", *args, input=text, check=check)

    def get(self, kind: str, name: str, namespace: str = "default") -> dict[str, Any]:
        return self._read(kind, namespace, f"/{name}") or self._ask_kubectl(kind, name, "--namespace", namespace)

    def items(self, kind: str, namespace: str = "default", *args: str) -> list[dict[str, Any]]:
        options = [arg.partition("=") for arg in args]
        query = urlencode({SELECTORS[flag]: value for flag, _, value in options})
        found = self._read(kind, namespace, f"?{query}") or self._ask_kubectl(kind, "--namespace", namespace, *args)
        return [{"kind": found["kind"].removesuffix("List")} | item for item in found["items"]]

    def _ask_kubectl(self, *args: str) -> dict[str, Any]:
        return json.loads(self.kubectl("get", *args, "--output=json").stdout)

    def _read(self, kind: str, namespace: str, rest: str) -> dict[str, Any] | None:
        """Tests poll these kinds so often that starting kubectl for it would take most of a core."""
        if kind not in POLLED:
            return None
        server, authorization, trust = self._access
        request = urllib.request.Request(server + POLLED[kind].format(namespace) + rest, headers=authorization)
        direct = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
        )
        with (
            contextlib.suppress(OSError, HTTPException),
            self.inside(lambda: direct.open(request, timeout=30)) as reply,
        ):
            return json.load(reply)
        return None

    @functools.cached_property
    def _access(self) -> tuple[str, dict[str, str], ssl.SSLContext]:
        config = yaml.safe_load(self.kubeconfig.read_text())
        server, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        trust = ssl.create_default_context(cadata=base64.b64decode(server["certificate-authority-data"]).decode())
        return server["server"], {"Authorization": f"Bearer {user['token']}"}, trust

    def wait(self, target: str, condition: str, namespace: str = "default", timeout: int = 240) -> None:
        """Such as wait("study/digits", "Complete", namespace)."""
        self.kubectl("wait", target, f"--for=condition={condition}", "--namespace", namespace, f"--timeout={timeout}s")

    def offer_gpus(self, count: int) -> None:
        """The scheduler honours these, although no device stands behind them."""
        offer = {"nvidia.com/gpu": str(count)}
        patch = json.dumps({"status": {"capacity": offer, "allocatable": offer}})
        self.kubectl("patch", "node", "node", "--subresource=status", "--patch", patch)

    def load(self, archive: Path) -> None:
        """Puts an image on the node."""
        self._ctr("images", "import", archive)

    def signal_pod(self, pod: dict[str, Any], signal: str) -> bool:
        """Such as KILL, for the main process of its first container. False if that is not running."""
        container = pod["status"].get("containerStatuses", [{}])[0].get("containerID", "").rpartition("/")[2]
        return bool(container) and not self._ctr("tasks", "kill", "--signal", signal, container, check=False).returncode

    @contextlib.contextmanager
    def api_server_frozen(self) -> Iterator[None]:
        self._signal_api_server("STOP")
        try:
            yield
        finally:
            self._signal_api_server("CONT")
            self._await_api_server()

    def restart_api_server(self) -> None:
        """Kills it, and waits until the next one is ready."""
        self._signal_api_server("KILL")
        self._await_api_server()

    def _signal_api_server(self, signal: str) -> None:
        pid = (self.directory / "kube-apiserver.pid").read_text().strip()
        tools.run("nsenter", f"--pid={self.directory}/ns/pid_for_children", "sh", "-c", f"kill -{signal} {pid}")

    def _await_api_server(self) -> None:
        eventually(lambda: not self.kubectl("get", "--raw=/readyz", check=False).returncode, timeout=300, interval=1)

    def _ctr(self, *args: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        return self.run("ctr", "-a", self.directory / "containerd.sock", "-n", "k8s.io", *args, check=check)
