"""Keeps the values of a study's `env`, which a trial may have printed, out of a report."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from halvard.api.study import Study

SHORTEST_SECRET = 6  # hiding a value such as "1" would spoil every log
FRAGMENT = 8  # output is kept by its end, so a cut may leave only a part of a value
OUTPUT = ("message", "text")  # the fields that quote it


class Mask:
    def __init__(self, studies: Iterable[Study]) -> None:
        values = [value for study in studies for value in _environment(study.spec.dump())]
        self._pieces = {
            value[start : start + FRAGMENT] for value in values for start in range(max(1, len(value) - FRAGMENT + 1))
        }

    def over(self, node: Any, field: str = "") -> Any:
        if isinstance(node, dict):
            return {name: self.over(item, name) for name, item in node.items()}
        if isinstance(node, list):
            return [self.over(item, field) for item in node]
        return self._text(node) if self._pieces and field in OUTPUT and isinstance(node, str) else node

    def _text(self, text: str) -> str:
        hidden = [False] * len(text)
        for size in {*map(len, self._pieces)}:
            for start in range(len(text) - size + 1):
                if text[start : start + size] in self._pieces:
                    hidden[start : start + size] = [True] * size
        runs = groupby(zip(hidden, text, strict=True), key=lambda pair: pair[0])
        return "".join("[hidden]" if hides else "".join(letter for _, letter in run) for hides, run in runs)


def _environment(node: Any, is_value: bool = False) -> Iterator[str]:
    if isinstance(node, list):
        for item in node:
            yield from _environment(item.get("value") if is_value and isinstance(item, dict) else item, is_value)
    elif isinstance(node, dict):
        for field, item in node.items():
            yield from _environment(item, is_value or field == "env")
    elif is_value and isinstance(node, str) and len(node) >= SHORTEST_SECRET:
        yield node
