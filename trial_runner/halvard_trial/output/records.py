"""The lines of a source that has names and numbers rather than text. Nothing in them is guessed at."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

from halvard_trial.output.values import MAX_NAME, MAX_NAMES, Found
from halvard_trial.protocol import Assignment

SOURCES = ("tensorboard", "endpoint", "prometheus")


def record(assignment: Assignment, step: float | None, values: Mapping[str, float]) -> str:
    """It holds no more than a reader keeps, and so fits on one line."""
    others = (name for name in values if len(json.dumps(name)) <= MAX_NAME)
    names = [*assignment.objectives, *islice(others, MAX_NAMES)]
    return json.dumps({"step": step, "metrics": {name: values[name] for name in names if name in values}}) + "\n"


class RecordFinder:
    def __init__(self, fidelity: str | None) -> None:
        self._fidelity = fidelity

    def read(self, text: str) -> Found:
        # A container's log has other lines too.
        with suppress(ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
            fields = json.loads(text)
            values = {name: float(value) for name, value in fields["metrics"].items()}
            return Found(values, "" if fields["step"] is None else f"{self._fidelity}={fields['step']}")
        return Found({}, "")
