"""The arguments and environment of a run, with its placeholders filled in."""

from __future__ import annotations

import os
from functools import cache

from halvard_trial import placeholders
from halvard_trial.protocol import TOKEN_HASH_VARIABLE, Assignment, Value


def environment(assignment: Assignment, start: int) -> dict[str, str]:
    """As with the kubelet, a value can use the variables that come before it."""
    env = dict(_inherited())
    values = _trial_values(assignment, start)
    for name, text in assignment.env.items():
        if _is_active(text, assignment):
            env[name] = placeholders.expand(text, {**env, **values})
    return env


def arguments(assignment: Assignment, env: dict[str, str]) -> list[str]:
    values = {**env, **_trial_values(assignment, assignment.start)}
    return [placeholders.expand(text, values) for text in assignment.command if _is_active(text, assignment)]


@cache  # decoding os.environ would be much of what a short trial costs
def _inherited() -> dict[str, str]:
    env = {**os.environ, "PYTHONUNBUFFERED": "1"}
    env.pop(TOKEN_HASH_VARIABLE, None)
    return env


def _trial_values(assignment: Assignment, start: int) -> dict[str, Value]:
    values: dict[str, Value] = {
        **assignment.params,
        "trial.number": assignment.number,
        "trial.start": start,
        "trial.directory": assignment.directory,
    }
    if assignment.fidelity and assignment.resource is not None:
        values[assignment.fidelity] = assignment.resource
    return values


def _is_active(text: str, assignment: Assignment) -> bool:
    return not any(name in assignment.inactive for name in placeholders.names(text))
