"""A user's folder, with a manifest and a program, in which the real command line runs."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HALVARD = Path(sys.executable).with_name("halvard")
FOLDER = ".halvard/demo"
FUNCTION = {"function": "train:main"}
COMMAND = {"command": ["python", "train.py", "$(x)"]}
MARK = "HALVARD_TEST_PROJECT"


def choices(*values: object) -> list[dict[str, Any]]:
    return [{"name": "x", "type": "categorical", "values": list(values)}]


def manifest(name: str = "demo", **spec: Any) -> dict[str, Any]:
    defaults = {
        "objectives": [{"metric": "loss", "direction": "minimize"}],
        "parameters": [{"name": "x", "type": "float", "min": 0, "max": 1}],
        "search": {"sampler": "random"},
        "budget": {"trials": 3},
        "trial": FUNCTION,
    }
    return {"apiVersion": "halvard.dev/v1alpha1", "kind": "Study", "metadata": {"name": name}, "spec": defaults | spec}


@dataclass(frozen=True)
class Project:
    path: Path

    def program(self, source: str) -> None:
        (self.path / "train.py").write_text(textwrap.dedent(source))

    def study(self, name: str = "demo", **spec: Any) -> None:
        (self.path / "study.yaml").write_text(json.dumps(manifest(name, **spec)))

    def halvard(self, *args: object, code: int = 0, **env: str) -> subprocess.CompletedProcess[str]:
        with self.start(*args, **env) as process:
            stdout, stderr = process.communicate(timeout=120)
        assert process.returncode == code, stdout + stderr
        assert "Traceback" not in stderr
        return subprocess.CompletedProcess(process.args, code, stdout, stderr)

    def run(self, *args: object, code: int = 0, **env: str) -> subprocess.CompletedProcess[str]:
        return self.halvard("run", "study.yaml", *args, code=code, **env)

    def read(self, command: str) -> Any:
        return json.loads(self.halvard(command, FOLDER, "-o", "json").stdout)

    @contextlib.contextmanager
    def start(self, *args: object, **env: str) -> Iterator[subprocess.Popen[str]]:
        inherited = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "CONDA_PREFIX")}
        with subprocess.Popen(
            [HALVARD, *map(str, args)],
            cwd=self.path,
            env=inherited | {MARK: str(self.path), "KUBECONFIG": str(self.path / "kubeconfig")} | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def processes(self) -> list[int]:
        """Whatever was started from here, and still lives."""
        found = []
        for environ in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if f"{MARK}={self.path}".encode() in environ.read_bytes().split(b"\0"):
                    found.append(int(environ.parent.name))
        return found

    def files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}
