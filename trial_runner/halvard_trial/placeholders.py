"""`$(name)` in commands and environment values, with Kubernetes's rules: `$$` is `$`, and unknown names stay."""

from __future__ import annotations

import re
from collections.abc import Mapping

from halvard_trial.protocol import Assignment, Value

TRIAL_NAMES = ("trial.name", "trial.number", "trial.start", "trial.directory")

_PLACEHOLDER = re.compile(r"\$\$|\$\(([^()]*)\)")


def names(text: str) -> list[str]:
    return [match[1] for match in _PLACEHOLDER.finditer(text) if match[1] is not None]


def values_of(assignment: Assignment, start: int) -> dict[str, Value]:
    values: dict[str, Value] = {
        **assignment.params,
        "trial.name": assignment.name,
        "trial.number": assignment.number,
        "trial.start": start,
        "trial.directory": assignment.directory,
    }
    if assignment.fidelity and assignment.resource is not None:
        values[assignment.fidelity] = assignment.resource
    return values


def is_active(text: str, assignment: Assignment) -> bool:
    return not any(name in assignment.inactive for name in names(text))


def expand(text: str, values: Mapping[str, Value]) -> str:
    """One pass, so that a value which looks like a placeholder stays as it is."""

    def fill(match: re.Match[str]) -> str:
        if match[1] is None:
            return "$"
        return spell(values[match[1]]) if match[1] in values else match[0]

    return _PLACEHOLDER.sub(fill, text)


def spell(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
