"""Schedulers decide how far each trial runs."""

from halvard.search.schedulers.adaptive import Adaptive
from halvard.search.schedulers.asha import ASHA
from halvard.search.schedulers.base import Scheduler
from halvard.search.schedulers.halving import Halving, Hyperband
from halvard.search.schedulers.median import Median
from halvard.search.schedulers.pbt import PBT
from halvard.search.schedulers.racing import Racing

SCHEDULERS: dict[str, type[Scheduler]] = {
    "none": Scheduler,
    "median": Median,
    "asha": ASHA,
    "adaptive": Adaptive,
    "halving": Halving,
    "hyperband": Hyperband,
    "pbt": PBT,
    "racing": Racing,
    "bohb": Hyperband,  # these two differ from it only in their samplers
    "priorband": Hyperband,
}

__all__ = ["SCHEDULERS", "Scheduler"]
