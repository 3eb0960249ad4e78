"""Samplers choose the settings of new trials."""

from halvard.search.samplers.base import Learner, Sampler
from halvard.search.samplers.bohb import BOHB
from halvard.search.samplers.cmaes import CMAES
from halvard.search.samplers.evolution import Evolution
from halvard.search.samplers.forest import Forest
from halvard.search.samplers.gp import GP
from halvard.search.samplers.grid import Grid
from halvard.search.samplers.nsga2 import NSGA2
from halvard.search.samplers.priorband import PriorBand
from halvard.search.samplers.qlearning import QLearning
from halvard.search.samplers.reinforce import Reinforce
from halvard.search.samplers.simple import Random, Sobol
from halvard.search.samplers.tpe import TPE

SAMPLERS: dict[str, type[Sampler]] = {
    "random": Random,
    "sobol": Sobol,
    "grid": Grid,
    "tpe": TPE,
    "forest": Forest,
    "cmaes": CMAES,
    "nsga2": NSGA2,
    "evolution": Evolution,
    "qlearning": QLearning,
    "reinforce": Reinforce,
    "bohb": BOHB,
    "priorband": PriorBand,
    "gp": GP,
    "llm": GP,  # the search has no network, so the loop asks the model; this stands in when that fails
}

__all__ = ["SAMPLERS", "Learner", "Sampler"]
