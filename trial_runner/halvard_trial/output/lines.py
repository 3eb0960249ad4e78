"""Turns one stream's bytes into plain lines and the frames of progress bars, wherever its chunks are cut."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

MAX_LINE = 65_536

_PIECE = re.compile(r"[^\n\r\x08]+|\n|\r+|\x08+")
_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*|\x1b[()]?[0-~]|[\x00-\x08\x0b-\x1f\x7f]")
_CURSOR_UP = re.compile(r"\x1b\[\d*[AF]")
# tqdm leaves its line open, so whatever is printed next lands behind this closing bracket.
_TQDM = re.compile(r" \[\d[\d:]{4,12}(?:<[\d:?]{1,12})?, {1,8}[\d.?]{1,12} ?(?:\w{1,16}/s|s/\w{1,16})[^\[\]]*\]")


class Line(NamedTuple):
    text: str
    is_bar: bool = False  # drawn over something, or about to be drawn over
    is_complete: bool = True  # a line break came after it


class LineSplitter:
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._text = ""
        self._cursor = 0
        self._has_returned = False  # only the next character tells a redraw from a Windows line break
        self._is_redrawn = False

    def feed(self, data: bytes) -> list[Line]:
        lines: list[Line] = []
        for piece in _PIECE.findall(self._decoder.decode(data)):
            if piece == "\n":
                lines += self._take(is_complete=True)
            elif piece[0] == "\r":
                self._has_returned = True
            else:
                if self._has_returned:
                    lines += self._take(is_complete=False)
                if piece[0] == "\b":
                    self._cursor = max(0, self._cursor - len(piece))
                else:
                    lines += self._write(piece)
        return lines

    def unfinished(self) -> list[Line]:
        """What stands on the last line, as if a line break came now."""
        return _plain(self._text, self._is_redrawn, is_complete=True)

    def _write(self, piece: str) -> list[Line]:
        self._is_redrawn |= self._cursor < len(self._text)
        self._text = self._text[: self._cursor] + piece + self._text[self._cursor + len(piece) :]
        self._cursor += len(piece)
        lines = []
        while len(self._text) > MAX_LINE:
            # Wrap at a space, as a cut elsewhere could leave half a number. With no space, the stretch is dropped.
            head = self._text[:MAX_LINE].rpartition(" ")[0]
            lines += _plain(head, self._is_redrawn, is_complete=True)
            cut = len(head) or MAX_LINE
            self._text, self._cursor = self._text[cut:], self._cursor - cut
        return lines

    def _take(self, is_complete: bool) -> list[Line]:
        lines = _plain(self._text, self._is_redrawn or not is_complete, is_complete)
        was_wiped = self._text.isspace()  # as tqdm does to make room for an ordinary line
        self._is_redrawn = not is_complete and not was_wiped
        self._text, self._cursor, self._has_returned = "", 0, False
        return lines


def _plain(raw: str, is_redrawn: bool, is_complete: bool) -> list[Line]:
    if not raw.isprintable():
        is_redrawn = is_redrawn or _CURSOR_UP.search(raw) is not None
        raw = _ESCAPE.sub("", raw)
    text = raw.rstrip()
    if not text:
        return []
    if not (bar := _TQDM.search(text)):
        return [Line(text, is_redrawn, is_complete)]
    if rest := text[bar.end() :].strip():
        return [Line(text[: bar.end()], True, False), Line(rest, not is_complete, is_complete)]
    return [Line(text, True, is_complete)]
