"""Sets up a study for either tuner, and runs the simplest kind."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from benchmarks.peer import SETUPS, Peer
from halvard import Search
from halvard.api.base import Params
from halvard.api.parameters import Parameter
from halvard.search.space import Space

HALVARD = "halvard"
NAMES = {HALVARD: "Halvard", **SETUPS}

Parameters = Sequence[Mapping[str, Any]]
Tuner = Search | Peer


def number(name: str, low: float, high: float, log: bool = False) -> dict[str, Any]:
    """An int if both bounds are."""
    whole = isinstance(low, int) and isinstance(high, int)
    return {"name": name, "type": "int" if whole else "float", "min": low, "max": high, "log": log}


def cube(dimensions: int) -> Parameters:
    return [number(f"x{axis}", 0.0, 1.0) for axis in range(dimensions)]


def point(params: Params) -> np.ndarray:
    return np.array([params[f"x{axis}"] for axis in range(len(params))])


def space(parameters: Parameters) -> Space:
    return Space([Parameter(**parameter) for parameter in parameters])


def random_settings(parameters: Parameters, count: int) -> list[Params]:
    """The same ones on every call."""
    return [*map(space(parameters).decode, np.random.default_rng(0).random((count, len(parameters))))]


def tuner(
    setup: str,
    parameters: Parameters,
    seed: int,
    metrics: Sequence[str] = ("loss",),
    past: Sequence[Sequence[Params]] = (),
    **fields: Any,
) -> Tuner:
    """Both tuners read the same spec, to which `fields` are added."""
    objectives = [{"metric": metric, "direction": "minimize"} for metric in metrics]
    spec = {"objectives": objectives, "parameters": list(parameters), "search": {"seed": seed}, **fields}
    return Search(spec, past=past) if setup == HALVARD else Peer(spec, setup)


def minimise(
    setup: str, function: Callable[[np.ndarray], Any], dimensions: int, trials: int, seed: int, objectives: int = 1
) -> np.ndarray:
    """Searches the unit cube, one trial at a time. Gives a line of losses for each trial."""
    metrics = [f"loss{index}" for index in range(objectives)]
    search, losses = tuner(setup, cube(dimensions), seed, metrics, budget={"trials": trials}), []
    while job := search.ask():
        losses.append(np.atleast_1d(function(point(job.params))).tolist())
        search.report(job.trial, None, dict(zip(metrics, losses[-1], strict=True)))
        search.finish(job.trial)
    return np.array(losses)
