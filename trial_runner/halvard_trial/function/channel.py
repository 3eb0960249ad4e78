"""JSON lines over a pair of pipes, between the worker and the process that runs functions.

to the function   {"kind": "run", "assignment": ...}   {"kind": "go"}   {"kind": "stop"}
to the worker     {"kind": "report", "step": ..., "metrics": ..., "waits": ...}
                  {"kind": "done", "metrics": ..., "error": ...}
"""

from __future__ import annotations

import json
import os
import select
from collections import deque
from typing import Any

Message = dict[str, Any]

REPORTS_AHEAD = 10_000  # after this many a function waits, as at a rung, so that the operator misses none


class Channel:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self.incoming = incoming
        self.outgoing = outgoing
        self._partial = b""
        self._messages: deque[Message] = deque()
        os.set_blocking(incoming, False)

    def send(self, kind: str, **fields: object) -> None:
        data = json.dumps({"kind": kind, **fields}).encode() + b"\n"
        while data:
            data = data[os.write(self.outgoing, data) :]

    def receive(self) -> Message:
        while not self._messages:
            select.select([self.incoming], [], [])
            self._read()
        return self._messages.popleft()

    def arrived(self) -> list[Message]:
        """What has come so far, without waiting. Like `receive`, raises EOFError once the other end has gone."""
        self._read()
        messages = list(self._messages)
        self._messages.clear()
        return messages

    def close(self) -> None:
        os.close(self.incoming)
        os.close(self.outgoing)

    def _read(self) -> None:
        try:
            data = os.read(self.incoming, 1 << 16)
        except BlockingIOError:
            return
        if not data:
            raise EOFError
        *lines, self._partial = (self._partial + data).split(b"\n")
        self._messages.extend(map(json.loads, lines))
