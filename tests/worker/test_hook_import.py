"""How a command's script finds halvard_trial where nothing is installed."""

import subprocess
import sys
from pathlib import Path

import pytest

import halvard_trial
from halvard.kube import bundle

SCRIPT = """
import importlib.util, theirs
from halvard_trial import Trial
from halvard_trial.hooks.reporter import Reporter
print(importlib.util.find_spec("prometheus_client"))
"""
WORKER = """
import subprocess, sys
sys.path.append(sys.argv[1])
from halvard_trial.hooks import within_reach
subprocess.run([sys.executable, "-S", "-c", sys.argv[2]], env=within_reach({"PYTHONPATH": "lib"}), check=True)
"""


@pytest.mark.parametrize("ours", ["worker.zip", Path(halvard_trial.__file__).parents[1]], ids=["zip", "folder"])
def test_a_command_gets_halvard_trial_and_nothing_else(ours, tmp_path):
    (tmp_path / "worker.zip").write_bytes(bundle.archive())
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/theirs.py").touch()
    assert subprocess.check_output([sys.executable, "-S", "-c", WORKER, ours, SCRIPT], cwd=tmp_path) == b"None\n"
