"""Says why a run failed."""

from __future__ import annotations

import os
import re
import signal
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from halvard_trial import disk
from halvard_trial.protocol import Result

DISK_FULL = "DiskFull"

_MAX_MESSAGE = 1_000
_LAST_LINES = 10
_KILLED = (-signal.SIGKILL, 128 + signal.SIGKILL)  # the second is how a wrapping shell passes it on
_OUT_OF_MEMORY = re.compile(
    r"^[\w.]*MemoryError\b|OutOfMemoryError|(?:CUDA|HIP|MPS)\b.{0,20}out of memory|can't allocate memory|bad_alloc",
    re.M,
)
_NO_SPACE = re.compile("|".join(map(os.strerror, disk.FULL)), re.I)
_REMEDY = "give the trial more memory, or narrow the parameters that need it"


class CannotStart(Exception):
    """Its message says what to change."""


def raised(message: str) -> Result:
    return Result("failed", "OOMKilled" if _OUT_OF_MEMORY.search(message) else "Crashed", message[:_MAX_MESSAGE])


def exited(code: int, output: str, oom_kills_before: int) -> Result:
    if code in _KILLED and oom_kills() > oom_kills_before:
        return Result("failed", "OOMKilled", f"killed for using too much memory; {_REMEDY}")
    message = f"exited with code {code}" if code >= 0 else f"killed by {_signal_name(-code)}"
    if _OUT_OF_MEMORY.search("\n".join(output.splitlines()[-_LAST_LINES:])):
        return Result("failed", "OOMKilled", f"ran out of memory and {message}; {_REMEDY}")
    return Result("failed", "Crashed", message)


def unreadable(message: str) -> Result:
    return Result("failed", "UnreadableMetrics", message[:_MAX_MESSAGE])


def timed_out(seconds: float) -> Result:
    return Result("failed", "TimedOut", f"still running after its timeout of {seconds:g} s")


def unless_disk_full(result: Result, directory: str) -> Result:
    """A full disk is the machine's fault, so a run that fails on one counts as interrupted."""
    if result.reason not in ("Crashed", "NoCheckpoint"):
        return result
    lines = [*result.message.splitlines(), *result.output.splitlines()[-_LAST_LINES:]]
    complaint = next(filter(_NO_SPACE.search, lines), "")
    # The words alone are not enough: a setting that overfills /dev/shm would be run again for ever.
    named = [str(Path(path).parent) for path in re.findall(r"/[^\s'\":]+", complaint)]
    places = [directory, *named, os.curdir, os.environ.get("TMPDIR", "/tmp")] if complaint else [directory]
    ours = directory in complaint or (complaint and result.reason == "NoCheckpoint")
    full = directory if ours else next((place for place in places if disk.is_full(Path(place))), None)
    if not full:
        return result
    message = f"the disk that holds {Path(full).absolute()} is full; free some space on it, or enlarge it"
    outgrew = full == directory and (not disk.is_full(Path(full)) or disk.takes_most(Path(full)))
    return replace(
        result, outcome="interrupted", reason=DISK_FULL, message=message[:_MAX_MESSAGE], outgrew_disk=outgrew
    )


def oom_kills() -> int:
    """How many processes of our control group the kernel has killed for want of memory."""
    with suppress(OSError):
        if (counters := _memory_counters()) and (kills := re.search(r"^oom_kill (\d+)", counters.read_text(), re.M)):
            return int(kills[1])
    return 0


@cache
def _memory_counters() -> Path | None:
    candidates = []
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            # A container sees its own group at the root of the mount, whatever its full name is.
            for folder in (group, ""):
                if not controllers:
                    candidates.append(Path(f"/sys/fs/cgroup{folder}/memory.events"))
                elif "memory" in controllers.split(","):
                    candidates.append(Path(f"/sys/fs/cgroup/memory{folder}/memory.oom_control"))
        return next((path for path in candidates if path.exists()), None)
    return None


def _signal_name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")
