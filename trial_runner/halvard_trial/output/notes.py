"""Halvard's own lines, which travel among a source's lines and are never read for metrics."""

from __future__ import annotations

import re
from typing import Literal

Kind = Literal["warning", "error", "source"]

NOTE = re.compile(r"halvard: (warning|error|source): (.*)")

_MAX_LENGTH = 900


def note(kind: Kind, message: str) -> str:
    return f"halvard: {kind}: {' '.join(message.split()):.{_MAX_LENGTH}}\n"
