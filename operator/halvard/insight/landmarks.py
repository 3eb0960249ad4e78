"""The few trials of a front that show what there is to choose from."""

from typing import Any

import numpy as np

from halvard.insight.results import Results
from halvard.search.goals import Goals
from halvard.search.taste import Scale


def landmarks(results: Results) -> list[dict[str, Any]]:
    """The best on each objective and, if another trial is nearer than those to being best on all, that one."""
    if not (front := results.front):
        return []
    goals = Goals(results.spec)
    losses = np.array([goals.losses(each.metrics) for each in front])
    ends: dict[int, list[str]] = {}
    for goal, line in zip(results.spec.objectives, losses.argmin(axis=0).tolist(), strict=True):
        ends.setdefault(line, []).append(goal.metric)
    roles = {line: f"Best {' and '.join(metrics)}" for line, metrics in ends.items()}
    roles.setdefault(int(np.linalg.norm(Scale.of(losses)(losses), axis=1).argmin()), "A balance")
    return [
        {
            "role": roles[line],
            "trial": front[line].trial,
            "metrics": {goal.metric: front[line].metrics[goal.metric] for goal in results.spec.objectives},
            "params": front[line].params,
        }
        for line in sorted(roles)
    ]
