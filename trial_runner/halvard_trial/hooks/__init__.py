"""Callbacks that report each validation. Import `HalvardCallback` from the module that is named after the framework."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path


def within_reach(env: Mapping[str, str]) -> dict[str, str]:
    """A command's environment, in which its Python can import halvard_trial and finds nothing else of ours.

    PYTHONPATH comes before site-packages, so the worker's zip or folder on it would hide the user's own packages.
    """
    entry = str(Path(__file__).absolute().with_name("importable"))
    return {**env, "PYTHONPATH": os.pathsep.join(filter(None, [env.get("PYTHONPATH"), entry]))}
