"""Samplers choose the settings of new trials."""

from halvard.search.samplers.base import Learner, Sampler
from halvard.search.samplers.simple import Grid, Random, Sobol
from halvard.search.samplers.tpe import TPE

SAMPLERS: dict[str, type[Sampler]] = {"random": Random, "sobol": Sobol, "grid": Grid, "tpe": TPE}

__all__ = ["SAMPLERS", "Learner", "Sampler"]
