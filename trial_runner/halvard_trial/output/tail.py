"""The end of a program's output, as a person would have seen it."""

from __future__ import annotations

from collections import defaultdict, deque

from halvard_trial.output.lines import Line, LineSplitter

MAX_CHARACTERS = 2_000
MAX_LINES = 40


class Tail:
    def __init__(self) -> None:
        self._splitters: defaultdict[str, LineSplitter] = defaultdict(LineSplitter)
        self._lines: deque[Line] = deque(maxlen=MAX_LINES)

    def feed(self, data: bytes, stream: str = "stdout") -> None:
        for line in self._splitters[stream].feed(data):
            if line.is_complete:
                if line.is_bar and self._lines and self._lines[-1].is_bar:
                    self._lines.pop()  # nested bars redraw by moving down and up again
                self._lines.append(line)

    def text(self) -> str:
        unfinished = [line for splitter in self._splitters.values() for line in splitter.unfinished()]
        text = "\n".join(line.text for line in [*self._lines, *unfinished])
        if len(text) <= MAX_CHARACTERS:
            return text
        end = text[-MAX_CHARACTERS:]
        return end.partition("\n")[2] or end
