"""Reads a container's log as it is written, each byte once, however often the stream breaks."""

import re
from collections.abc import AsyncIterator

from halvard.kube.api import Api, ApiError, path

_PIECE = re.compile(rb"[^\n]*\n|[^\n]+")
_LONGEST_STAMP = 40


class ContainerLog:
    def __init__(self, api: Api, namespace: str | None, pod: str, container: str) -> None:
        self._api, self._path, self._container = api, path("pods", namespace, pod, "log"), container
        self._place = Place()

    async def follow(self) -> AsyncIterator[bytes]:
        """What is new, until the container ends. Raises ApiError if the stream breaks or cannot be had."""
        query = {"container": self._container, "follow": "true", "timestamps": "true"}
        since = self._place.rewind()
        async for chunk in self._api.stream(self._path, query | ({"sinceTime": since} if since else {})):
            if chunk.startswith(b"unable to retrieve container logs"):  # the kubelet says this with a 200
                raise ApiError(404, chunk.decode(errors="replace"))
            if data := self._place.news(chunk):
                yield data

    async def end(self) -> bytes:
        query = {"container": self._container, "tailLines": "40", "limitBytes": "1000000"}
        return b"".join([chunk async for chunk in self._api.stream(self._path, query)])


class Place:
    """How far a log has been read: the time of a line, and how many bytes with that time.

    The kubelet writes each time with the same width, and starts a stream only at a whole second. Times may go back a
    little, as stdout and stderr get theirs separately.
    """

    def __init__(self) -> None:
        self._last, self._highest, self._taken = b"", b"", 0
        self.rewind()

    def rewind(self) -> str:
        """Expects a new stream, and gives the time from which it should start."""
        self._stamp, self._in_text = b"", False
        self._replaying, self._to_skip = bool(self._last), self._taken
        return re.sub(r"\.\d+", "", self._last.decode())

    def news(self, chunk: bytes) -> bytes:
        news = []
        for piece in _PIECE.findall(chunk):
            text = piece
            if not self._in_text:
                stamp, space, text = piece.partition(b" ")
                self._stamp, self._in_text = (self._stamp + stamp)[:_LONGEST_STAMP], bool(space)
            if self._in_text and self._stamp[:4].isdigit():  # the kubelet's own complaints have no time
                news.append(self._unread(text))
            if piece.endswith(b"\n"):
                self._stamp, self._in_text = b"", False
        return b"".join(news)

    def _unread(self, text: bytes) -> bytes:
        if self._replaying and self._stamp == self._last:
            skipped = min(len(text), self._to_skip)
            text, self._to_skip = text[skipped:], self._to_skip - skipped
            self._replaying = self._to_skip > 0
        elif self._replaying and self._stamp <= self._highest:
            return b""
        elif self._stamp != self._last:
            self._replaying, self._last, self._taken = False, self._stamp, 0
            self._highest = max(self._highest, self._stamp)
        self._taken += len(text)
        return text
