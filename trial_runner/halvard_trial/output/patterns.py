"""Finds named numbers in one line of text with the user's regular expressions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Protocol

from halvard_trial.output.values import MAX_NAME, MINUS, THOUSANDS_MARK, Found
from halvard_trial.protocol import Assignment

_REACH = 64  # how far a number may extend beyond what was captured of it
_PADDING = " \t\"',;%"
_NUMBER = re.compile(
    r"(?:(?<![\w.-])[-+])?"
    r"(?:(?:\d+(?:\.\d+)+|\d+\.?|(?<![\w.])\.\d+)(?:e[-+]?\d+)?|(?<![a-z])(?:nan|infinity|inf)(?![a-z]))",
    re.I | re.A,
)
_COMMA_AND_DIGIT = re.compile(r",\d")
_THOUSANDS_MARK = re.compile(THOUSANDS_MARK)
_MINUS_IN_A_PATTERN = re.compile(rf"\\?{MINUS}")


class Pattern(Protocol):
    def finditer(self, text: str, /) -> Iterator[re.Match[str]]: ...


Compile = Callable[[str], Pattern]


class PatternFinder:
    def __init__(self, assignment: Assignment, compile: Compile, warn: Callable[[str], None]) -> None:
        self._patterns = [
            compile(_MINUS_IN_A_PATTERN.sub(r"\\-", pattern)) for pattern in assignment.source["patterns"]
        ]
        self._objectives, self._fidelity = assignment.objectives, assignment.fidelity
        self._misread: set[str] = set()
        self._warn = warn
        known = [*assignment.objectives, *filter(None, [assignment.fidelity])]
        # A group's name cannot hold the slash of val/loss.
        self._by_group = {re.sub(r"\W", "_", name): name for name in known} | {name: name for name in known}

    def read(self, text: str) -> Found:
        text = text.replace(MINUS, "-")
        values, mention = {}, text
        matches = (match for pattern in self._patterns for match in pattern.finditer(text))
        for match in sorted(matches, key=lambda match: match.start()):
            for name, group in self._groups(match):
                number = _whole_number(text, *match.span(group))
                if number and name == self._fidelity and isinstance(group, str):
                    mention = f"{name}={number[0].rstrip('.')}"
                elif number and not _is_cut_at_a_comma(text, number, match):
                    values[name] = float(number[0])
                elif name in self._objectives and name not in self._misread:
                    self._misread.add(name)
                    self._warn(
                        f"ignored {name} at {text[match.start(group) :][:_REACH]!r}, which is not a plain number"
                    )
        return Found(values, mention)

    def _groups(self, match: re.Match[str]) -> list[tuple[str, str | int]]:
        """Each metric's name, and the group that holds its value."""
        if named := match.groupdict():
            return [(self._by_group.get(group, group), group) for group, found in named.items() if found is not None]
        name = (match[1] or "").strip()
        return [(name, 2)] if match[2] is not None and (0 < len(name) <= MAX_NAME or name in self._objectives) else []


def _whole_number(text: str, start: int, end: int) -> re.Match[str] | None:
    """The number in which a capture lies, as a pattern may well leave out its sign or its exponent."""
    captured = text[start:end]
    start += len(captured) - len(captured.lstrip(_PADDING))
    end = start + len(captured.strip(_PADDING).rstrip("."))
    for number in _NUMBER.finditer(text, max(0, start - _REACH), end + _REACH):
        if number.start() <= start < number.end():
            is_plain = end <= number.end() and len(number[0]) < _REACH and number[0].count(".") <= 1
            is_grouped = any(_THOUSANDS_MARK.match(text, at) for at in (number.start() - 1, number.end()))
            return number if is_plain and not is_grouped else None
    return None


def _is_cut_at_a_comma(text: str, number: re.Match[str], match: re.Match[str]) -> bool:
    """As in 1,234.5 or 0,35, unless the pattern shows that the comma parts two columns."""
    end = number.end()
    if not _COMMA_AND_DIGIT.match(text, end):
        return False
    is_next_captured = any(match.start(group + 1) == end + 1 for group in range(len(match.groups())))
    return not (is_next_captured or ("." in number[0] and end < match.end()))
