"""What the supervisor needs from a command or a function that is running."""

from __future__ import annotations

from typing import Protocol

from halvard_trial.protocol import Point, Result


class Job(Protocol):
    used: bool

    @property
    def deadline(self) -> float:
        """When it next needs `advance`, even if nothing happens."""

    def advance(self) -> bool:
        """Acts on the latest events, and says whether it has ended."""

    def wish(self) -> Result | None:
        """The result with which it should now be ended, if it should."""

    def ask_to_end(self, ending: Result) -> None: ...

    def close(self, ending: Result | None) -> tuple[list[Point], Result]:
        """Ends it by force if need be. Returns its last points and its result, which is `ending` if that is given."""
