"""`--relay`: runs beside a program that has no worker, and prints its source's lines for the operator to read."""

from __future__ import annotations

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from halvard_trial.protocol import Assignment
from halvard_trial.sources.base import Follower, failure
from halvard_trial.sources.choice import open_source
from halvard_trial.worker import invocation


def relay(orders: str) -> None:
    """SIGTERM, which must be blocked already, says that the program has ended."""
    assignment = Assignment(**json.loads(orders))
    try:
        source = open_source(assignment, invocation.environment(assignment, assignment.start), _own_start())
    except Exception as problem:
        print(failure(problem), end="", flush=True)
        source = None
    if source is None:
        signal.sigwait([signal.SIGTERM])  # a sidecar that exits is started again
        return
    follower = Follower(source)
    thread = threading.Thread(target=follower.run, args=[sys.stdout.buffer], daemon=True)
    thread.start()
    signal.sigwait([signal.SIGTERM])
    follower.end()
    thread.join()


def _own_start() -> float:
    """The program starts after this process does, but may write its result before Python has got this far."""
    if sys.platform == "linux":
        with suppress(OSError):
            ticks = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[19])
            age = time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
            return time.time() - age - 0.02  # a file's time is up to a tick behind
    return time.time()
