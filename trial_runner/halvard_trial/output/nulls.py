"""Tells a NaN that JSON wrote as null from a gap in a sparse log, which only the end of the run can show."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

_USUAL_COUNTS = ("epoch", "step", "iteration")  # for a study with no fidelity to name one


class Nulls:
    def __init__(self, objectives: Iterable[str], is_resumed: bool) -> None:
        self._counts: dict[str, float] = {}
        self._last_values = dict.fromkeys(objectives, 0.0) if is_resumed else {}  # the step of each
        self._last_nulls: dict[str, float] = {}

    def note(self, step: int | None, values: Mapping[str, float], nulls: Iterable[str]) -> None:
        self._counts |= {name: values[name] for name in _USUAL_COUNTS if name in values}
        at = step or next((self._counts[name] for name in _USUAL_COUNTS if name in self._counts), 0)
        self._last_nulls |= dict.fromkeys(nulls, at)
        for name in values:
            self._last_values[name] = at
            self._last_nulls.pop(name, None)

    def diverged(self) -> list[str]:
        """The names whose last word was a null, in a later step than their last value."""
        return [name for name, at in self._last_nulls.items() if at > self._last_values.get(name, at)]
