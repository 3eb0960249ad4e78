"""Follows a run's source on a thread, so that a slow disk or server never holds up the worker."""

from __future__ import annotations

import errno
import hashlib
import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from halvard_trial.sources.base import Follower, Source, Unreadable
from halvard_trial.sources.endpoint import Endpoint
from halvard_trial.sources.file import File
from halvard_trial.sources.tensorboard import TensorBoard
from halvard_trial.worker.events import Events


class Feed:
    """Create it before the program starts."""

    def __init__(self, source: Source, events: Events, on_lines: Callable[[bytes], None]) -> None:
        self.is_over = False
        self._on_lines = on_lines
        self._follower = Follower(source)
        with ExitStack() as held:
            held.callback(source.close)
            _reserve(source, held.enter_context(claim := socket.socket(socket.AF_UNIX)))
            held.pop_all()
        self._claim, self._events = claim, events
        self._incoming, outgoing = os.pipe()
        events.watch(self._incoming, self._read)
        threading.Thread(target=self._follow, args=[outgoing], daemon=True).start()

    def end(self) -> None:
        self._follower.end()

    def close(self) -> None:
        self._follower.drop()
        self._events.forget(self._incoming)
        os.close(self._incoming)
        self._claim.close()

    def _follow(self, outgoing: int) -> None:
        with suppress(BrokenPipeError), open(outgoing, "wb") as pipe:
            self._follower.run(pipe)

    def _read(self) -> None:
        if data := os.read(self._incoming, 1 << 16):
            self._on_lines(data)
        else:
            self.is_over = True
            self._events.forget(self._incoming)


def _reserve(source: Source, claim: socket.socket) -> None:
    """Trials that shared a place would take each other's results. An abstract socket is a lock that leaves no file."""
    if isinstance(source, File | TensorBoard):
        place, remedy = str(source.path.resolve()), "put it in $(trial.directory)"
    elif isinstance(source, Endpoint):
        place, remedy = f"port {source.port}", "run one trial at a time on a machine, or in a pod"
        if source.fetch() is not None:
            raise Unreadable(f"something serves {place} before the trial has started; end it, or {remedy}")
    else:
        return
    try:
        if sys.platform == "linux":  # with the host's network, other pods' sockets are in sight, but not their files
            key = os.fsencode(f"{Path('/proc/self/ns/mnt').readlink()} {place}")
            claim.bind(f"\0halvard-{hashlib.sha256(key).hexdigest()}")
    except OSError as problem:
        if problem.errno == errno.EADDRINUSE:
            raise Unreadable(f"another trial's metrics are being read from {place}; {remedy}") from None
