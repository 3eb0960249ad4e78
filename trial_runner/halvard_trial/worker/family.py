"""Keeps track of every process that descends from the worker, so that none is left behind."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


class Family:
    """One child at a time, in a session of its own. Create this before any thread, because it forks."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._guard: _Guard | None = None
        if os.getpid() != 1:  # PID 1 inherits all orphans, and the kernel ends them with it
            self._guard = _Guard()
            _inherit_orphans()

    def spawn(
        self, command: Sequence[str], env: Mapping[str, str], cwd: str | None, pass_fds: Sequence[int]
    ) -> subprocess.Popen[bytes]:
        self._child = subprocess.Popen(
            command,
            env=env,
            cwd=cwd,
            pass_fds=pass_fds,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        if self._guard:
            self._guard.watch(self._child.pid)
        return self._child

    def reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if self._child and ended[0] == self._child.pid:
                    self._child.returncode = os.waitstatus_to_exitcode(ended[1])

    def kill_all(self) -> None:
        """Returns once they are gone, so that the next run finds their memory and GPU free."""
        if self._child is None:
            return
        signal_group(self._child.pid, signal.SIGKILL)
        self._child.wait()
        self._child = None
        spared = {self._guard.pid} if self._guard else set()
        # Those that left the group are ours by now, and each death hands us the next generation.
        while orphans := _own_children() - spared:
            for pid in orphans:
                try:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
                except OSError:  # it runs as another user
                    spared.add(pid)
        if self._guard:
            self._guard.watch(0)


class _Guard:
    """A process that kills the child's family if the worker dies without doing so, as by `kill -9`."""

    def __init__(self) -> None:
        listen, self._tell = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.setsid()
                for descriptor in (self._tell, 0, 1, 2):
                    os.close(descriptor)
                self._stand_by(listen)
            finally:
                os._exit(0)
        os.close(listen)

    def watch(self, child: int) -> None:
        with suppress(BrokenPipeError):
            os.write(self._tell, b"%d\n" % child)

    @staticmethod
    def _stand_by(listen: int) -> None:
        child = 0
        for line in os.fdopen(listen, "rb"):
            child = int(line)
        if child:
            children = _children_by_parent()
            family = [child]
            for pid in family:
                family.extend(children[pid])
            for pid in family:
                signal_group(pid, signal.SIGKILL)


def signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of a group of zombies
        os.killpg(leader, number)


def _inherit_orphans() -> None:
    if sys.platform == "linux":
        with suppress(ImportError, OSError):  # some builds of Python have no ctypes
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _own_children() -> set[int]:
    """Looking through every process can take longer than all the rest of a stop, so it is the last resort."""
    try:
        return set(map(int, Path(f"/proc/self/task/{os.getpid()}/children").read_bytes().split()))
    except OSError:  # not every kernel lists them
        return set(_children_by_parent()[os.getpid()])


def _children_by_parent() -> defaultdict[int, list[int]]:
    """Empty where there is no /proc; there, only the child's process group can be found."""
    children = defaultdict(list)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):  # it has just ended
            parent = (process / "stat").read_bytes().rpartition(b")")[2].split()[1]
            children[int(parent)].append(int(process.name))
    return children
