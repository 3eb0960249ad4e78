"""Which trials make up the saved model, and with what weights."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from halvard_tasks.forecasting import space
from halvard_tasks.forecasting.history import Array
from halvard_tasks.greedy import greedy

ROUNDS = 20
NEAR = 1.1  # times the best loss
IMPORT_SECONDS = {"lightgbm": 1.5, "torch": 2.5}


@dataclass(frozen=True)
class Result:
    number: int
    params: dict[str, Any]
    errors: Array  # their absolute values add up to the MASE
    member: bytes  # as it was fitted for the latest fold; unpickling it imports its library
    fitting: float  # seconds, in a fold
    forecasting: float

    @property
    def loss(self) -> float:
        return float(abs(self.errors).sum())

    @property
    def library(self) -> str | None:
        return (
            "torch"
            if self.params["model"] in space.NETS
            else "lightgbm"
            if self.params["model"] == "lightgbm"
            else None
        )


def blend(results: list[Result], seconds: float) -> Array:
    """Weights for results, which come best first, such that they can be loaded and tested in that time.

    Half of the weight is selected greedily. The rest is spread evenly over the best of each kind that is near the best
    of all, since the past says little about the exact weights that the future will favour.
    """

    def affordable(weights: Array) -> bool:
        chosen = [results[place] for place in np.flatnonzero(weights)]
        imports = sum(IMPORT_SECONDS[name] for name in {each.library for each in chosen} - {*sys.modules} if name)
        return imports + sum(each.forecasting for each in chosen) <= seconds

    even, kinds, each = np.zeros(len(results)), set(), np.eye(len(results))
    for place, result in enumerate(results):
        kind = result.library, result.params.get("adjust", result.params["model"])
        if kind not in kinds and result.loss <= NEAR * results[0].loss and affordable(even + each[place]):
            kinds.add(kind)
            even[place] = 1
    selected = greedy(np.array([each.errors for each in results]), np.abs, ROUNDS, lambda w: affordable(w + even))
    if selected is None:  # a late model is better than none
        selected = each[min(range(len(results)), key=lambda place: (bool(results[place].library), results[place].loss))]
    weights = selected + even / max(even.sum(), 1)
    return np.asarray(weights / weights.sum())
