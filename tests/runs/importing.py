"""Runs `halvard import runs` in this process."""

import json
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner, Result

from halvard.api.manifest import read_study
from halvard.cli.commands import main
from tests.cli.project import manifest

PARAMETERS = [
    {"name": "lr", "type": "float", "min": 1e-5, "max": 1, "log": True},
    {"name": "width", "type": "int", "min": 8, "max": 2048},
    {"name": "kind", "type": "categorical", "values": ["adam", "sgd", "réglé"]},
]


@dataclass
class Importer:
    folder: Path
    notes: str = ""

    def invoke(self, source, *options, text=None, **spec) -> Result:
        """`source` is a path, a URL, or a file's content as bytes."""
        if isinstance(source, bytes):
            (self.folder / "runs.csv").write_bytes(source)
            source = self.folder / "runs.csv"
        study = self.folder / "study.yaml"
        study.write_bytes((text or json.dumps(manifest(**{"parameters": PARAMETERS} | spec))).encode())
        arguments = ["import", "runs", str(source), "--for", str(study), *options]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        self.notes = result.stderr
        return result

    def settings(self, source, *options, **spec):
        result = self.invoke(source, *options, **spec)
        assert result.exit_code == 0, result.stderr
        (self.folder / "warm.yaml").write_bytes(result.stdout_bytes)
        return read_study(self.folder / "warm.yaml").spec.warm_start[-1].settings

    def refusal(self, source, *options, **spec):
        result = self.invoke(source, *options, **spec)
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr.splitlines()[-1]
