"""Finds named numbers in one line of text."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

MAX_NAME = 100
MAX_NAMES = 256

# `np.float32(`, `tensor(`, and `array([` around a single value
WRAPPER = r"(?:(?:(?:np|numpy)\.\w{1,12}|(?:tf\.)?[Tt]ensor|[Aa]rray)\((?:\[(?=[^,\]]{1,64}\]))?)?"

_NAME = rf"[^\W\d][\w./@-]{{0,{MAX_NAME - 1}}}"
_QUOTED_NAME = rf"""(?<=["'])[^\W\d][\w./@ -]{{0,{MAX_NAME - 1}}}(?=["'])"""
# The whole word is taken, thousands separators included, so that a prefix of it can never pass for the value.
_WORD = r"""(?:[^\s,;()\[\]{}|"']|(?:,| / )(?=\d)){1,65}"""
_NUMBER = re.compile(r"([-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity))%?(?:\.|\.\.\.|!)?", re.I | re.A)
_NUMBER_START = re.compile(r"[-+]?\.?\d")
_MAX_WORD = 64


class Found(NamedTuple):
    values: dict[str, float]
    mention: str  # the text in which to look for a step


class ValueFinder:
    def __init__(self, objectives: Sequence[str], warn: Callable[[str], None]) -> None:
        self._objectives = objectives
        self._misread: set[str] = set()
        self._warn = warn
        names = "|".join([*map(re.escape, sorted(objectives, key=len, reverse=True)), _QUOTED_NAME, _NAME])
        self._pair = re.compile(
            rf"""(?<!\w)(?<!\w[./@-])(?<!\s--)({names})["']?\s{{0,32}}[=:]\s{{0,32}}"""
            rf"""(?=["']?{WRAPPER}({_WORD}))"""
        )

    def read(self, text: str) -> Found:
        values = {}
        for name, word in self._words(text):
            if len(word) <= _MAX_WORD and (number := _NUMBER.fullmatch(word)):
                if name != "cuda":  # a tensor's device='cuda:0'
                    values[name] = float(number[1])
            elif name in self._objectives and name not in self._misread and _NUMBER_START.match(word):
                self._misread.add(name)
                self._warn(f"ignored {name}={word:.{_MAX_WORD}}, which is not a plain number")
        return Found(values, text)

    def _words(self, text: str) -> list[tuple[str, str]]:
        if text.endswith("}") and (start := text.find('{"')) >= 0:
            try:
                record = json.loads(text[start:], parse_int=str, parse_float=str, parse_constant=str)
                return self._pair.findall(text[:start]) + list(self._flatten(record, ()))
            except (ValueError, RecursionError):
                pass
        return self._pair.findall(text) if "=" in text or ":" in text else []

    def _flatten(self, record: dict[str, object], parents: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        """The shallower entries come last, so that they win."""
        if sum(map(len, parents)) + len(parents) > MAX_NAME:
            return
        for key, value in sorted(record.items(), key=lambda entry: not isinstance(entry[1], dict)):
            path = (*parents, key)
            if isinstance(value, dict):
                yield from self._flatten(value, path)
            elif isinstance(value, str):
                yield from self._pair.findall(value)  # a structured logger's message
                spellings = [".".join(path), "/".join(path), key]
                name = next((spelling for spelling in spellings if spelling in self._objectives), spellings[0])
                if len(name) <= MAX_NAME or name in self._objectives:
                    yield name, value
