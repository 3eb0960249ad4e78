"""Schedulers decide how far each trial runs."""

from halvard.search.schedulers.asha import ASHA
from halvard.search.schedulers.base import Scheduler
from halvard.search.schedulers.halving import Halving, Hyperband
from halvard.search.schedulers.median import Median

SCHEDULERS: dict[str, type[Scheduler]] = {
    "none": Scheduler,
    "median": Median,
    "asha": ASHA,
    "halving": Halving,
    "hyperband": Hyperband,
}

__all__ = ["SCHEDULERS", "Scheduler"]
