"""What an architecture study searches, and where it starts."""

from __future__ import annotations

from typing import Any

from halvard_tasks.contract import Facts, Guidance, Means, Params

ACROSS_TRIALS = ["random", "evolution", "qlearning", "reinforce"]  # each is the sampler of that name
SHARING = ["enas", "proxyless", "darts"]  # a trial is a whole search, and the retraining of its winner
METRICS = ["accuracy", "loss", "latency_ms", "model_mb", "energy_j", "adversarial_accuracy"]
MEASURED = ["latency_ms", "energy_j"]  # these need the table that `measure` writes
OBJECTIVES = [{"metric": "accuracy", "direction": "maximize"}]
EPOCHS = 10
UNTRAINED = "untrained"  # the metric that marks a design which was left so, for breaking a limit

# Stands in until the survey has found the choices, and stays if the space has none.
UNKNOWN: dict[str, Any] = {"name": "design", "type": "categorical", "values": ["as built"]}
OF_A_SEARCH: list[dict[str, Any]] = [
    {"name": "seed", "type": "int", "min": 0, "max": 9999},
    {"name": "rate", "type": "float", "min": 0.3, "max": 3, "log": True},  # times the architecture's learning rate
]


def parameters(method: object) -> list[dict[str, Any]]:
    return OF_A_SEARCH if method in SHARING else [UNKNOWN]


def fidelity(method: object, epochs: int) -> dict[str, Any]:
    """A trial that shares weights has spent most of its time before its first result, so none is cut short."""
    return {"name": "epoch", "min": epochs if method in SHARING else 1, "max": epochs}


def guide(task: dict[str, Any], facts: Facts, means: Means) -> Guidance:
    first: list[Params] = [{"rate": 1.0}] if task["method"] in SHARING else []
    return Guidance(first, reserve=3.5 + min(0.02 * (means.seconds or 0), 30))
