"""Go's regular expressions as Python's."""

import re
import warnings

from halvard.katib.notes import refusal

_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t ",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\t\n\v\f\r ",
    "upper": "A-Z",
    "word": "0-9A-Za-z_",
    "xdigit": "0-9A-Fa-f",
}
_ESCAPE = r"\\x\{[0-9a-fA-F]{1,6}\}|\\."
_NAMED_CLASS = r"\[:\^?[a-z]+:\]"
_SET = rf"\[\^?\]?(?:{_NAMED_CLASS}|\\.|[^]\\])*+\]"
_TOKEN = re.compile(rf"\\Q(?P<quoted>.*?)(?:\\E|\Z)|{_ESCAPE}|{_SET}|\(\?P?<\w+>|\{{,", re.DOTALL)
_IN_SET = re.compile(rf"{_NAMED_CLASS}|{_ESCAPE}|\[|([&|~])(?=\1)", re.DOTALL)


def to_python(pattern: str, field: str) -> str:
    remedy = "rewrite it for Python's re, with the name as its first group and the value as its second"
    try:
        with warnings.catch_warnings(action="error"):
            compiled = re.compile(_TOKEN.sub(_token, pattern))
    except (re.error, Warning, OverflowError, RecursionError) as error:
        raise refusal(field, f"cannot be translated ({error}); {remedy}") from error
    if compiled.groups < 2:
        raise refusal(field, "needs two groups, the name and the value; add them")
    return compiled.pattern


def _token(match: re.Match[str]) -> str:
    token = match[0]
    if match["quoted"] is not None:
        return re.escape(match["quoted"])
    if token.startswith("["):
        return "[" + _IN_SET.sub(_member, token[1:])
    if token.startswith("("):  # Katib goes by the groups' places, and Halvard would take their names for metrics
        return "("
    return {r"\z": r"\Z", "{,": r"\{,"}.get(token) or _escape(token)


def _member(match: re.Match[str]) -> str:
    token = match[0]
    if not token.startswith("[:"):
        return _escape(token) if token.startswith("\\") else f"\\{token}"
    if token[2:-2] not in _CLASSES:
        raise re.error(f"Python has no {token}")
    return _CLASSES[token[2:-2]]


def _escape(token: str) -> str:
    return f"\\U{token[3:-1]:0>8}" if token.startswith(r"\x{") else token
