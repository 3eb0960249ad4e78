"""Divides the processors between trials that run side by side.

Each numerical library would take every core, and parallel trials would then crawl.
"""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_AND_PERIOD = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # cgroup v2, and v1


def divided(environment: Mapping[str, str], trials: int) -> dict[str, str]:
    """`environment` with the variables that it lacks. Where it has OMP_NUM_THREADS, the others follow that."""
    threads = environment.get("OMP_NUM_THREADS", str(max(1, cores() // trials)))
    return {**dict.fromkeys(VARIABLES, threads), **environment}


def cores() -> int:
    visible = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for files in _QUOTA_AND_PERIOD:  # a container sees all of its node's cores, whatever its limit
        with suppress(OSError, ValueError):  # with no limit, the quota is "max" or -1
            quota, period = (int(word) for name in files for word in (_CGROUP / name).read_text().split())
            if quota > 0:
                return min(visible, math.ceil(quota / period))
    return visible
