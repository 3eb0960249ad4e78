"""How often a program prints its objective in a step, which tells that a step is over before the next begins."""

from __future__ import annotations


class Habit:
    def __init__(self, of_earlier_trials: int | None) -> None:
        self.prints = of_earlier_trials  # None while unknown, and once it cannot be trusted
        self._is_hearsay = True

    def note_step(self, prints: int) -> None:
        self.prints = (prints or None) if self._is_hearsay or prints == self.prints else None
        self._is_hearsay = False

    def distrust(self) -> None:
        self.prints, self._is_hearsay = None, False
