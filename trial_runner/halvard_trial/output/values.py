"""Finds named numbers in one line of text."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

MAX_NAME = 100
MAX_NAMES = 256
MINUS = "\N{MINUS SIGN}"
# An apostrophe, or a no-break, narrow or thin space, between thousands. A plain space may part two numbers.
THOUSANDS_MARK = r"(?<=\d)['\u2019\u00a0\u202f\u2009](?=\d{3}(?!\d))"

# `np.float32(`, `tensor(`, and `array([` around a single value
WRAPPER = r"(?:(?:(?:np|numpy)\.\w{1,12}|(?:tf\.)?[Tt]ensor|[Aa]rray)\((?:\[(?=[^,\]]{1,64}\]))?)?"

_NAME = rf"[^\W\d][\w./@-]{{0,{MAX_NAME - 1}}}"
_QUOTED_NAME = rf"""(?<=["'])[^\W\d][\w./@ -]{{0,{MAX_NAME - 1}}}(?=["'])"""
# The whole word is taken, thousands separators included, so that a prefix of it can never pass for the value.
_WORD = rf"""(?:[^\s,;()\[\]{{}}|"'\u2019]|{THOUSANDS_MARK}|(?:,| / )(?=\d)){{1,65}}"""
_NUMBER = re.compile(r"([-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity))%?(?:\.|\.\.\.|!)?", re.I | re.A)
_NUMBER_START = re.compile(r"[-+]?\.?\d")
_MAX_WORD = 64
_NULL = "null"

Keys = tuple[str, ...]  # the way to a value in a JSON record


class Found(NamedTuple):
    values: dict[str, float]
    mention: str  # the text in which to look for a step
    nulls: Sequence[str] = ()  # objectives that the line gives as null


class ValueFinder:
    def __init__(self, objectives: Sequence[str], warn: Callable[[str], None], fail: Callable[[str], None]) -> None:
        self._objectives = objectives
        self._misread: set[str] = set()
        self._paths: dict[tuple[str, int], Keys] = {}  # by objective and depth
        self._warn, self._fail = warn, fail
        names = "|".join([*map(re.escape, sorted(objectives, key=len, reverse=True)), _QUOTED_NAME, _NAME])
        self._pair = re.compile(
            rf"""(?<!\w)(?<!\w[./@-])(?<!\s--)({names})["']?\s{{0,32}}[=:]\s{{0,32}}"""
            rf"""(?=["']?{WRAPPER}({_WORD}))"""
        )

    def read(self, text: str) -> Found:
        values, nulls = {}, []
        words, mention = self._words(text)
        for name, written in words:
            word = written.replace(MINUS, "-")
            if len(word) <= _MAX_WORD and (number := _NUMBER.fullmatch(word)):
                if name != "cuda":  # a tensor's device='cuda:0'
                    values[name] = float(number[1])
            elif name in self._objectives and word == _NULL:
                nulls.append(name)
            elif name in self._objectives and name not in self._misread and _NUMBER_START.match(word):
                self._misread.add(name)
                self._warn(f"ignored {name}={word:.{_MAX_WORD}}, which is not a plain number")
        return Found(values, mention, nulls)

    def _words(self, text: str) -> tuple[list[tuple[str, str]], str]:
        """Each name with its word, and the text in which to look for a step."""
        if text.endswith("}") and (start := text.find('{"')) >= 0:
            try:
                record = json.loads(text[start:], parse_int=str, parse_float=str, parse_constant=str)
                words = self._pair.findall(text[:start]) + list(self._record_words(record))
                if nested := {key: value for key, value in record.items() if isinstance(value, dict | list)}:
                    top = {key: value for key, value in record.items() if key not in nested}
                    text = text[:start] + json.dumps(top | nested, ensure_ascii=False)  # the first mention counts
                return words, text
            except (ValueError, RecursionError):
                pass
        return self._pair.findall(text) if "=" in text or ":" in text else [], text

    def _record_words(self, record: dict[str, object]) -> Iterator[tuple[str, str]]:
        """Of the entries that give an objective, only the shallowest counts."""
        depths: dict[str, int] = {}
        words = []
        for path, word in sorted(_flatten(record, ()), key=lambda entry: len(entry[0])):
            spellings = [".".join(path), "/".join(path), path[-1]]
            name = next((spelling for spelling in spellings if spelling in self._objectives), spellings[0])
            if name in self._objectives and (word == _NULL or _NUMBER.fullmatch(word.replace(MINUS, "-"))):
                if depths.setdefault(name, len(path)) < len(path):
                    continue
                self._check_path(name, path)
            words += [(len(path), pair) for pair in self._pair.findall(word)]  # a structured logger's message
            if len(name) <= MAX_NAME or name in self._objectives:
                words.append((len(path), (name, word)))
        return (pair for _, pair in sorted(words, key=lambda entry: -entry[0]))  # the last one wins

    def _check_path(self, objective: str, path: Keys) -> None:
        if (known := self._paths.setdefault((objective, len(path)), path)) != path:
            both = " and ".join(".".join(keys) for keys in (known, path))
            self._fail(f"both {both} could be the metric {objective}; give the study the full name of one")


def _flatten(record: dict[str, object], parents: Keys) -> Iterator[tuple[Keys, str]]:
    if sum(map(len, parents)) + len(parents) > MAX_NAME:
        return
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, (*parents, key))
        elif isinstance(value, str | None):
            yield (*parents, key), _NULL if value is None else value
