"""`halvard operator` as a plain process, which serves one namespace through a proxy of its own."""

import contextlib
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tests.support.cluster.cluster import Cluster, eventually
from tests.support.cluster.proxy import Meddler, Proxy


@dataclass(frozen=True)
class OperatorProcess:
    cluster: Cluster
    proxy: Proxy
    process: subprocess.Popen[str]
    port: int
    folder: Path

    @classmethod
    @contextlib.contextmanager
    def start(
        cls, cluster: Cluster, namespace: str, *flags: str, meddle: Meddler | None = None, **constants: float
    ) -> Iterator[Self]:
        """Waits until it is ready. `module__CONSTANT=value` changes one in `halvard.kube`."""
        lines = [
            f"from halvard.kube import {name.partition('__')[0]}; {name.replace('__', '.')} = {value}"
            for name, value in constants.items()
        ]
        program = "\n".join([*lines, "from halvard.cli import main; main()"])
        with tempfile.TemporaryDirectory() as scratch, Proxy.start(cluster) as proxy:
            folder, port = Path(scratch), cluster.inside(_free_port)
            proxy.meddle = meddle or proxy.meddle
            (folder / "kubeconfig").write_text(proxy.kubeconfig(namespace))
            command = ["env", f"KUBECONFIG={folder}/kubeconfig", sys.executable, "-c", program, "operator"]
            with (
                (folder / "log").open("w") as log,
                cluster.popen(*command, f"--namespace={namespace}", f"--port={port}", *flags, stderr=log) as process,
            ):
                operator = cls(cluster, proxy, process, port, folder)
                try:
                    eventually(lambda: operator.passes("/readyz") or process.poll() is not None)
                    yield operator
                finally:
                    print(f"The log of the operator on port {port}:\n{operator.log()}")

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def passes(self, probe: str) -> bool:
        return self.cluster.fetch(f"http://127.0.0.1:{self.port}{probe}")[0] == 200

    def metric(self, series: str) -> float | None:
        return metric(self.cluster, f"127.0.0.1:{self.port}", series)


def metric(cluster: Cluster, address: str, series: str) -> float | None:
    lines = cluster.fetch(f"http://{address}/metrics")[1].splitlines()
    return next((float(line.split()[-1]) for line in lines if line.startswith(f"{series} ")), None)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
