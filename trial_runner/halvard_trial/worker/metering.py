"""One run's part of the energy of devices that it may share."""

from __future__ import annotations

import math
import os
import socket
import time
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from halvard_trial import energy
from halvard_trial.protocol import Assignment

READ_SECONDS = 0.5  # shares change, and counters wrap
PROC = Path("/proc")

_TICKS = os.sysconf("SC_CLK_TCK")
_installed_gpus = cache(energy.installed_gpus)


class RunMeter(energy.Meter):
    """Takes the processors by its part of the machine's busy time, and a GPU in equal parts with the others on it."""

    def __init__(self, assignment: Assignment) -> None:
        self.watts_a_core, self.watts_a_gpu = assignment.watts_a_core, assignment.watts_a_gpu
        gpus, self._seats = _own_gpus(assignment), ExitStack()
        for gpu in gpus:
            # An abstract socket is a mark that leaves no file, and goes with a worker that is killed.
            with suppress(OSError):
                self._seats.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0{_seat(gpu)}{os.urandom(8).hex()}")
        self._sharers = {gpu: _runs_on(gpu) for gpu in gpus}
        super().__init__(*gpus)
        self._machine = _machine_seconds() if self._processors else 0
        if not self._machine:  # a sandbox may hide it, and then there is no telling whose the energy is
            self._processors = []
        self.due = time.monotonic() + READ_SECONDS if gpus or self._processors else math.inf

    def keep_up(self) -> None:
        if (now := time.monotonic()) >= self.due:
            self.due = now + READ_SECONDS
            self.joules()

    def close(self) -> float:
        with self._seats:
            return self.joules()

    def _busy_seconds(self) -> float:
        """Of the worker and all that descends from it. Where that cannot be listed, one core is taken to be busy."""
        return _family_seconds(os.getpid()) if _lists_children() else time.monotonic()

    def _share_of_processors(self, busy: float) -> float:
        before, self._machine = self._machine, _machine_seconds()
        return busy / max(busy, self._machine - before) if busy else 0

    def _share_of_gpu(self, gpu: str) -> float:
        before, self._sharers[gpu] = self._sharers[gpu], _runs_on(gpu)
        return 1 / max(1, before, self._sharers[gpu])


def _own_gpus(assignment: Assignment) -> list[str]:
    """A pod that asks for none may still see all of its node's, which are others'."""
    variable = assignment.env.get(energy.VISIBLE, os.environ.get(energy.VISIBLE))
    if variable is None:
        return [*filter(None, _installed_gpus())] if assignment.has_gpus else []
    found = []
    for name in energy.named_gpus(variable):
        known = (uuid for index, uuid in enumerate(_installed_gpus()) if name == str(index) or uuid.startswith(name))
        found.append(next(known, "" if name.isdigit() else name))
    return [*dict.fromkeys(filter(None, found))]


def _seat(gpu: str) -> str:
    return f"halvard-{gpu}-"


def _runs_on(gpu: str) -> int:
    """Those of this pod, or outside a container those of this machine."""
    with suppress(OSError):
        return (PROC / "net/unix").read_bytes().count(f"@{_seat(gpu)}".encode())
    return 1


def _machine_seconds() -> float:
    """Its cores' busy time, which in a container is still the whole node's."""
    with suppress(OSError, ValueError), (PROC / "stat").open("rb") as stat:
        user, nice, system, _, _, interrupts, soft_interrupts = map(int, stat.readline().split()[1:8])
        return (user + nice + system + interrupts + soft_interrupts) / _TICKS
    return 0


@cache
def _lists_children() -> bool:
    return _family_seconds(os.getpid()) > 0


def _family_seconds(pid: int) -> float:
    """0 for a process that has just gone, whose time is then its parent's."""
    with suppress(OSError, IndexError):
        reaped = sum(map(int, _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()[13:15])) / _TICKS
        own = time.clock_gettime(~pid << 3 | 2)  # as clock_getcpuclockid does it; `stat` counts only hundredths
        children = _read(f"/proc/{pid}/task/{pid}/children").split()
        for thread in set(os.listdir(f"/proc/{pid}/task")) - {str(pid)}:  # noqa: PTH208
            with suppress(OSError):
                children += _read(f"/proc/{pid}/task/{thread}/children").split()
        return own + reaped + sum(_family_seconds(int(child)) for child in children)
    return 0


def _read(path: str) -> bytes:
    """Several times as quick as pathlib, which a trial of milliseconds would feel."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 1 << 14)
    finally:
        os.close(descriptor)
