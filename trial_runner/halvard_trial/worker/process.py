"""A child process whose output is passed on as it comes."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from halvard_trial.worker.events import Events
from halvard_trial.worker.failures import CannotStart
from halvard_trial.worker.family import Family, signal_group

_CHUNK = 1 << 16
_CHUNKS_IN_A_FULL_PIPE = 16


class Process:
    def __init__(
        self,
        family: Family,
        events: Events,
        command: Sequence[str],
        env: Mapping[str, str],
        cwd: str | None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        if cwd is not None and not Path(cwd).is_dir():
            raise CannotStart(f"the working directory {cwd} does not exist; check trial.workingDir")
        self._family = family
        self._events = events
        self._child = family.spawn(command, env, cwd, pass_fds)
        assert self._child.stdout and self._child.stderr
        self._pipes = {"stdout": self._child.stdout, "stderr": self._child.stderr}
        self.on_output: Callable[[bytes, str], None] = lambda data, stream: None
        for stream, pipe in self._pipes.items():
            os.set_blocking(pipe.fileno(), False)
            events.watch(pipe.fileno(), partial(self._read, stream))

    @property
    def exit_code(self) -> int | None:
        """Negative for a signal. The pipes cannot tell this: a grandchild may hold them open."""
        self._family.reap()
        return self._child.returncode

    def terminate(self) -> None:
        signal_group(self._child.pid, signal.SIGTERM)

    def drain(self) -> None:
        """Passes on what has been written so far, and returns even if more keeps coming."""
        for stream in self._pipes:
            for _ in range(_CHUNKS_IN_A_FULL_PIPE):
                if not self._read(stream):
                    break

    def close(self) -> None:
        self._family.kill_all()
        self.drain()
        for pipe in self._pipes.values():
            self._events.forget(pipe.fileno())
            pipe.close()
        self._pipes = {}

    def _read(self, stream: str) -> bool:
        descriptor = self._pipes[stream].fileno()
        try:
            data = os.read(descriptor, _CHUNK)
        except BlockingIOError:
            return False
        if data:
            self.on_output(data, stream)
        else:
            self._events.forget(descriptor)
        return bool(data)
