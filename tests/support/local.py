"""Runs a manifest on this machine, as a user would."""

import json
import os
import sys
from pathlib import Path

from tests.support.cluster.tools import run
from tests.support.studies import Manifest


def run_here(manifest: Path, directory: Path) -> list[Manifest]:
    """Returns the study's trials in order."""
    activated = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    run("halvard", "run", manifest, "--dir", directory, env=activated)
    trials = json.loads(run("halvard", "trials", directory, "-o", "json", env=activated).stdout)
    return sorted(trials, key=lambda trial: trial["spec"]["number"])
