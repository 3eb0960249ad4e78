"""The arguments and environment of a run, with its placeholders filled in."""

from __future__ import annotations

import os
from functools import cache

from halvard_trial import placeholders
from halvard_trial.protocol import TOKEN_HASH_VARIABLE, Assignment


def environment(assignment: Assignment, start: int) -> dict[str, str]:
    """As with the kubelet, a value can use the variables that come before it."""
    env = dict(_inherited())
    values = placeholders.values_of(assignment, start)
    for name, text in assignment.env.items():
        if placeholders.is_active(text, assignment):
            env[name] = placeholders.expand(text, {**env, **values})
    return env


def arguments(assignment: Assignment, env: dict[str, str]) -> list[str]:
    values = {**env, **placeholders.values_of(assignment, assignment.start)}
    return [
        placeholders.expand(text, values) for text in assignment.command if placeholders.is_active(text, assignment)
    ]


@cache  # decoding os.environ would be much of what a short trial costs
def _inherited() -> dict[str, str]:
    env = {**os.environ, "PYTHONUNBUFFERED": "1"}
    env.pop(TOKEN_HASH_VARIABLE, None)
    return env
