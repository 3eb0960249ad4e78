"""The end of a program's output, as a person would have seen it."""

from __future__ import annotations

from collections import defaultdict, deque

from halvard_trial.output.lines import LineSplitter

MAX_CHARACTERS = 2_000
MAX_LINES = 40


class Tail:
    def __init__(self) -> None:
        self._splitters: defaultdict[str, LineSplitter] = defaultdict(LineSplitter)
        self._lines: deque[str] = deque(maxlen=MAX_LINES)

    def feed(self, data: bytes, stream: str = "stdout") -> None:
        self._lines.extend(line.text for line in self._splitters[stream].feed(data) if line.is_complete)

    def text(self) -> str:
        unfinished = [line.text for splitter in self._splitters.values() for line in splitter.unfinished()]
        text = "\n".join([*self._lines, *unfinished])
        if len(text) <= MAX_CHARACTERS:
            return text
        end = text[-MAX_CHARACTERS:]
        return end.partition("\n")[2] or end
