"""Functions whose importances are known on paper, and studies of them by the real search."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from halvard import Search
from halvard.api.base import Metadata
from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.insight.results import Results


@dataclass(frozen=True)
class Known:
    parameters: list[dict[str, Any]]
    loss: Callable[[Mapping[str, Any]], float]
    variances: dict[str, float]  # of each parameter's main effect
    interactions: float = 0

    @property
    def shares(self) -> dict[str, float]:
        total = sum(self.variances.values()) + self.interactions
        return {each["name"]: self.variances.get(each["name"], 0) / total for each in self.parameters}


def floats(names: str, low: float = 0, high: float = 1) -> list[dict[str, Any]]:
    return [{"name": name, "type": "float", "min": low, "max": high} for name in names.split()]


RATE = {"name": "lr", "type": "float", "min": 1e-5, "max": 0.1, "log": True}
OPTIMISER = {"name": "opt", "type": "categorical", "values": ["adam", "sgd"]}

FUNCTIONS = {
    "additive": Known(floats("x y idle"), lambda p: p["x"] + 2 * p["y"], {"x": 1 / 12, "y": 4 / 12}),
    "interaction": Known(
        floats("x y z idle", -1, 1), lambda p: p["x"] + 3 * p["y"] * p["z"], {"x": 1 / 3}, interactions=1
    ),
    "log scale": Known(
        [RATE, *floats("x idle")],
        lambda p: (math.log10(p["lr"]) + 3) ** 2 + 3 * p["x"],
        {"lr": 64 / 45, "x": 9 / 12},
    ),
    "condition": Known(
        [OPTIMISER, floats("momentum")[0] | {"when": {"opt": ["sgd"]}}, *floats("x idle")],
        lambda p: p["x"] + 2 * p.get("momentum", 0),
        {"opt": 1 / 4, "momentum": 1 / 12, "x": 1 / 12},
        interactions=1 / 12,
    ),
    "Ishigami": Known(
        floats("x y z", -math.pi, math.pi),
        lambda p: math.sin(p["x"]) * (1 + 0.1 * p["z"] ** 4) + 7 * math.sin(p["y"]) ** 2,
        {"x": (1 + 0.1 * math.pi**4 / 5) ** 2 / 2, "y": 49 / 8},
        interactions=0.01 * math.pi**8 * 8 / 225,
    ),
    "ten bowls": Known(
        floats(" ".join(f"x{index}" for index in range(10))),
        lambda p: sum((p[f"x{index}"] - 0.3) ** 2 / (index + 1) for index in range(10)),
        {f"x{index}": 1 / (index + 1) ** 2 for index in range(10)},
    ),
}


def results_of(search: Search) -> Results:
    name = Metadata(name="known")
    trials = [Trial(metadata=name, spec=each.spec(), status=each.status()) for each in search.history.records.values()]
    for trial in trials:
        if trial.status.phase == "Succeeded":
            trial.status.score = trial.status.metrics[search.spec.objectives[0].metric]
    return Results(Study.model_construct(metadata=name, spec=search.spec), trials)


def searched(known: Known, trials: int, seed: int = 0, sampler: str = "auto") -> Results:
    objectives, settings = [{"metric": "loss", "direction": "minimize"}], {"seed": seed, "sampler": sampler}
    search = Search(
        {"objectives": objectives, "parameters": known.parameters, "search": settings, "budget": {"trials": trials}}
    )
    while job := search.ask():
        search.report(job.trial, None, {"loss": known.loss(job.params)})
        search.finish(job.trial)
    return results_of(search)
