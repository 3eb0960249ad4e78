"""Lengths of time as Kubernetes spells them: `90s`, `1h30m`."""

from __future__ import annotations

import re

UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def seconds(duration: str) -> float:
    return sum(float(amount) * UNITS[unit] for amount, unit in re.findall(r"([0-9.]+)(ms|s|m|h)", duration))
