"""Several workers in one container. Each is a process with its own descendants, so none can touch another's."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress
from typing import NamedTuple

from halvard_trial import threads

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


class Slot(NamedTuple):
    number: int
    lifeline: int | None  # a descriptor that reaches its end when the worker's parent has gone


def split(count: int) -> Slot:
    """Returns in each of `count` children, with STOP_SIGNALS blocked. This process waits for them, and exits."""
    os.environ.update(threads.divided(os.environ, count))
    lifeline, held = os.pipe()
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)  # until each process has its handlers
    workers = set()
    for number in range(count):
        if (pid := os.fork()) == 0:
            os.close(held)
            return Slot(number, lifeline)
        workers.add(pid)
    sys.exit(_wait_for(workers))


def _wait_for(workers: set[int]) -> int:
    """The first to end takes the others with it, as only a new container can replace it. Gives its exit code."""

    def dismiss(*_: object) -> None:
        for pid in workers:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)

    for number in STOP_SIGNALS:
        signal.signal(number, dismiss)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    codes = []
    while workers:
        pid, status = os.wait()  # as PID 1, this reaps orphans too
        if pid in workers:
            workers.remove(pid)
            codes.append(os.waitstatus_to_exitcode(status))
            dismiss()
    return codes[0] if codes[0] >= 0 else 128 - codes[0]
