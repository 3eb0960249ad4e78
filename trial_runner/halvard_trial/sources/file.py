"""Follows a text file that may come late, be cut short or be replaced, and may be left from an earlier run."""

from __future__ import annotations

import codecs
import json
import os
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from halvard_trial.output.notes import note
from halvard_trial.sources.base import Source, Unreadable

_CHUNK = 1 << 16
_MARK = 4096
_LONGEST_HELD = 1 << 20
_REST_OF_A_NUMBER = re.compile(rb"\d[\d.]+(?:e[-+]?\d+)?\s*")


class File(Source):
    interval = 0.1

    def __init__(self, path: Path, since: float) -> None:
        self.path = path
        self._file: BinaryIO | None = None  # while it is open, no new file can be given its inode
        self._stale: os.stat_result | None = None  # how it was found, for as long as that is all that it holds
        self._offset, self._marks = 0, b""
        self._held = ""  # a line that has no end yet
        self._decoder: codecs.IncrementalDecoder | None = None
        if self._open():
            assert self._file
            if (found := os.fstat(self._file.fileno())).st_ctime < since:
                self._offset = found.st_size
                self._marks = self._read_marks()
                self._stale = os.fstat(self._file.fileno())

    def poll(self) -> Iterator[str]:
        if self._file and self._is_replaced() and self._marks == self._read_marks():
            yield from self._read()  # what was added to a log just before it was rotated
        if not self._open():
            return
        if self._is_written_again() or self._marks != self._read_marks():
            self._rewind()
        yield from self._read()

    def finish(self, is_dropped: threading.Event) -> Iterator[str]:
        yield from self.poll()
        yield last_line(self._held, self.path)

    def describe(self) -> str:
        state = ", which does not exist" if not self._file else ", which this run did not write" if self._stale else ""
        return f"the file {self.path}{state}"

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _rewind(self) -> None:
        self._offset, self._marks, self._held, self._stale, self._decoder = 0, b"", "", None, None

    def _open(self) -> bool:
        if self._file and not self._is_replaced():
            return True
        if self.path.exists() and not self.path.is_file():  # opening a named pipe would block
            raise Unreadable(f"{self.path} is not a regular file; name one in trial.metrics.file")
        with suppress(FileNotFoundError):
            file = self.path.open("rb", buffering=0)
            self.close()
            self._file = file
        return self._file is not None

    def _is_replaced(self) -> bool:
        assert self._file
        try:
            return not os.path.samestat(self.path.stat(), os.fstat(self._file.fileno()))
        except FileNotFoundError:
            return False

    def _is_written_again(self) -> bool:
        """Two trials may well write the very same result. `touch` differs in that it sets both times."""
        assert self._file
        old, new = self._stale, os.fstat(self._file.fileno())
        if old is None or new.st_mtime_ns == old.st_mtime_ns:
            return False
        if new.st_size != old.st_size:  # loss=0.35 in place of loss=0.3 looks as if a 5 had been added
            return _REST_OF_A_NUMBER.fullmatch(self._bytes(max(0, old.st_size - 1), _MARK)) is not None
        if os.path.samestat(old, new) and new.st_mtime_ns == new.st_atime_ns != old.st_atime_ns:
            self._stale = new
        return self._stale is old

    def _read_marks(self) -> bytes:
        """The start and the end of what has been read. While they stand, the file has only grown."""
        size = min(_MARK, self._offset)
        return self._bytes(0, size) + self._bytes(self._offset - size, size)

    def _read(self) -> Iterator[str]:
        while (head := self._bytes(0, 2)) not in (b"\xff", b"\xfe"):  # else it is half of a byte-order mark
            size = min(_MARK, self._offset)
            data = self._bytes(self._offset - size, size + _CHUNK)
            if len(data) <= size or data[:size] != self._marks[size:]:  # the next poll sees to a rewrite
                return
            self._decoder = self._decoder or codecs.getincrementaldecoder(encoding(head))(errors="replace")
            start = self._marks[:size] if size == _MARK else data[:_MARK]
            self._offset, self._marks, self._stale = self._offset + len(data) - size, start + data[-_MARK:], None
            text = self._held + self._decoder.decode(data[size:]).replace("\ufeff", "")
            end = max(text.rfind("\n"), text.rfind("\r")) + 1
            if len(text) > _LONGEST_HELD or _is_record(text[end:]):
                text, end = text + "\n", len(text) + 1
            self._held = text[end:]
            yield text[:end]

    def _bytes(self, start: int, count: int) -> bytes:
        assert self._file
        return os.pread(self._file.fileno(), count, start)


def encoding(head: bytes) -> str:
    return {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(head[:2], "utf-8")


def last_line(text: str, path: Path) -> str:
    """One that has no line break. If it is an open record, its last number may be cut short."""
    if text.lstrip().startswith("{") and text.count("{") > text.count("}"):
        return note("warning", f"ignored the last line of {path}, which is half written")
    return text + "\n"


def _is_record(text: str) -> bool:
    """`json.dump` writes no line break."""
    try:
        return text.startswith("{") and isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False
