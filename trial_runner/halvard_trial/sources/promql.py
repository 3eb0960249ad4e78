"""As much of PromQL's syntax as it takes to fill in placeholders safely, and to tell which series a query reads."""

from __future__ import annotations

import re
from collections.abc import Mapping

from halvard_trial import placeholders
from halvard_trial.protocol import Value
from halvard_trial.sources.base import Unreadable

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`"""
_PIECE = re.compile(rf"(?P<regex>[=!]~\s*)?(?P<string>{_STRING})|(?P<comment>#.*)|[^\"'`#=!]+|.", re.M)
_BARE = re.compile(r"[\w:]+|-?[\d.]+(?:e[-+]?\d+)?", re.A)
_LABELS = rf"\{{(?:{_STRING}|[^\"'`}}])*\}}"
_SELECTOR = re.compile(
    rf"{_STRING}|\[[^\]]*\]|\d[\w.]*"  # all but the last group are there to be passed over
    r"|(?:by|without|on|ignoring|group_left|group_right)\s*\([^)]*\)"
    r"|(?:and|or|unless|atan2|bool|offset|inf|nan|group_left|group_right)(?![\w:])"
    r"|[\w:]+(?=\s*\(|\s+(?:by|without)\s*\()"
    rf"|([\w:]+(?:\s*{_LABELS})?|{_LABELS})",
    re.I | re.A,
)


def fill(query: str, values: Mapping[str, Value]) -> str:
    """A value stays text: it cannot end its string, and in a regular expression it matches only itself."""

    def filled(piece: re.Match[str]) -> str:
        if piece["comment"]:
            return ""
        names = values.keys() & placeholders.names(piece[0])
        return placeholders.expand(piece[0], {name: _escaped(name, values[name], piece) for name in names})

    return _PIECE.sub(filled, query)


def selectors(query: str) -> list[str]:
    return list(dict.fromkeys(filter(None, _SELECTOR.findall(query))))


def _escaped(name: str, value: Value, piece: re.Match[str]) -> str:
    text = re.escape(placeholders.spell(value)) if piece["regex"] else placeholders.spell(value)
    quote = (piece["string"] or " ")[0]
    if quote in "\"'":
        return text.replace("\\", "\\\\").replace(quote, f"\\{quote}").replace("\n", "\\n")
    if (quote == "`" and quote not in text) or _BARE.fullmatch(text):
        return text
    raise Unreadable(f"$({name}) holds more than a word or a number; put it in double quotes in the query")
