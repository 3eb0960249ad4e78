"""What an unquoted YAML scalar means to kubectl, whose reader differs from both YAML 1.1 and 1.2.

Where tools disagree, or the result would surprise its author, the scalar is refused with a ValueError.
"""

import math
import re
from decimal import Decimal

from halvard.api.base import Value
from halvard.api.shape import INT64

NULL = re.compile(r"|~|null|Null|NULL")
_BOOLEAN = re.compile(r"true|True|TRUE|false|False|FALSE")
_BOOLEAN_WORD = re.compile(r"[yYnN]|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF")
_DATE = re.compile(r"\d{4}-\d\d?-\d\d?([Tt ]+\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d)?)?", re.ASCII)
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_OCTAL = re.compile(r"[-+]?0[0-7]+")
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,18}|0[xX][0-9a-fA-F]{1,16}|0[oO][0-7]{1,21}|0[bB][01]{1,64})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_LOOKS_LIKE_A_LABEL = re.compile(r"[-+]?0[0-9xXoObB].*|[-+]?[0-9]*\.[0-9]+0")


def resolve(text: str, *, is_choice: bool = False) -> Value | None:
    if NULL.fullmatch(text):
        return None
    if _BOOLEAN.fullmatch(text):
        return text.lower() == "true"
    if _BOOLEAN_WORD.fullmatch(text):
        raise ValueError(f'{text} is a boolean to some tools and text to others; write "{text}", or true or false')
    if _DATE.fullmatch(text):
        raise ValueError(f'{text} is a date to some tools and text to others; write "{text}"')
    if _NOT_FINITE.fullmatch(text):
        raise ValueError(f"must be finite, not {text}; give an ordinary number")
    number = _number(text)
    if number is None:
        return text
    if is_choice and _LOOKS_LIKE_A_LABEL.fullmatch(text):
        raise ValueError(f'{text} would reach the trial as {number}; write {number}, or "{text}" to keep it as text')
    return number


def _number(text: str) -> int | float | None:
    # After a leading digit or sign, kubectl drops every underscore; otherwise only those between digits.
    digits = re.sub("_" if text[0] in "+-0123456789" else r"(?<=[0-9])_(?=[0-9])", "", text)
    number: int | float
    if _OCTAL.fullmatch(digits) and len(digits) <= 22:
        number = int(digits, 8)
    elif _INTEGER.fullmatch(digits):
        number = int(digits, 0)
    elif _FLOAT.fullmatch(digits) and math.isfinite(float(digits)):
        number = float(digits)
    else:
        return None
    # On its way through JSON, a whole number becomes an integer if it fits one.
    whole = int(Decimal(repr(number)))
    return whole if number % 1 == 0 and whole in INT64 else float(number)
