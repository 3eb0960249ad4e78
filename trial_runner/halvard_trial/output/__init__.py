"""Reads metrics and steps from what a program prints. It does no I/O and has no clock.

bytes -> lines -> values and the step counter -> points
"""

from halvard_trial.output.reader import OutputReader
from halvard_trial.output.tail import Tail

__all__ = ["OutputReader", "Tail"]
