"""The results of one metric that an explanation may learn from, each with the resource at which it was measured."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from halvard.api.base import Number, Params
from halvard.api.spec import StudySpec
from halvard.api.trial import Trial
from halvard.insight.results import Results
from halvard.search.dimensions import Array
from halvard.search.gp.features import Features
from halvard.search.pareto import Lines
from halvard.search.space import Space

FEWEST_TRIALS = 10
FEWEST_AT_LEVEL = 3
MOST_RESULTS = 600
STARTERS, YARDSTICK = 4, 8  # the results that say what is ordinary


class UnexplainedError(Exception):
    """Its text says why there is nothing to show."""


class UnknownMetricError(ValueError):
    pass


@dataclass(frozen=True)
class Evidence:
    """Any first few of its results are spread over the space and the levels, however the search crowded them."""

    space: Space
    rows: Array
    values: Array
    depths: Array  # the logarithm of the resource, as a share of `resource`
    owners: Lines  # the trial of each
    resource: Number  # the highest with a few results, which is the one explained
    sign: int  # turns a value into a loss
    best: Params
    trials: int
    diverged: int


def full_resource(spec: StudySpec) -> Number:
    return len(spec.instances.values) if spec.instances else spec.fidelity.max if spec.fidelity else 1


def by_resource(spec: StudySpec, trial: Trial, metric: str) -> dict[Number, float]:
    """A trial that took over another's checkpoint has no results of its settings alone."""
    status = trial.status
    if trial.spec.parent or status.phase == "Failed":
        return {}
    found = {rung.resource: rung.metrics[metric] for rung in status.rungs if metric in rung.metrics}
    if metric in status.metrics:
        if status.phase == "Succeeded":
            found[full_resource(spec)] = status.metrics[metric]
        elif status.phase == "Pruned" and not found and status.resource and (spec.fidelity or spec.instances):
            found[status.resource] = status.metrics[metric]
    return {resource: value for resource, value in found.items() if math.isfinite(value)}


def gather(results: Results, metric: str, strictly: bool = False) -> Evidence:
    """`strictly` also takes a loss for blown up if it only stands far apart from the rest."""
    spec, space = results.spec, Space(results.spec.parameters, results.spec.forbidden or [])
    sign = _sign(results, metric)
    known = [(trial, found) for trial in results.counting if (found := by_resource(spec, trial, metric))]
    counts = Counter(resource for _, found in known for resource in found)
    levels = sorted((level for level, count in counts.items() if count >= FEWEST_AT_LEVEL), key=counts.__getitem__)
    if len(known) < (needed := max(FEWEST_TRIALS, int((space.counts > 1).sum()) + 5)) or not levels:
        raise UnexplainedError(
            f"Too few trials to explain {metric}: {len(known)} have a result, and it takes {needed}, "
            f"with {FEWEST_AT_LEVEL} trained equally far."
        )
    settings = [space.fit(trial.spec.params) for trial, _ in known]
    rows, top = np.array([*map(space.encode, settings)]), max(levels)
    points, parts, room, diverged = Features(space)(rows), [], MOST_RESULTS, set()
    for index, level in enumerate(levels):  # the smallest first, so that the others get the room that it leaves
        lines = np.array([line for line, (_, found) in enumerate(known) if level in found])
        losses = sign * np.array([known[line][1][level] for line in lines])
        kept = _spread(points[lines], int(losses.argmin()), max(room // (len(levels) - index), 1))
        ordinary = losses <= (_near_fence(losses) if strictly else _fence(losses, kept))
        worst = losses[ordinary].max()
        diverged.update(lines[~ordinary])
        values, depth = sign * np.minimum(losses[kept], worst), np.full(len(kept), np.log(level / top))
        parts.append(np.column_stack([np.arange(len(kept)), lines[kept], values, depth]))
        room -= len(kept)
    table = np.vstack(parts)
    table = table[table[:, 0].argsort(kind="stable")]
    owners, winners = table[:, 1].astype(int), {best.trial for best in results.ranked}
    best = min(
        (trial.spec.number not in winners, -max(found), sign * found[max(found)], line)
        for line, (trial, found) in enumerate(known)
    )[-1]
    return Evidence(
        space, rows[owners], table[:, 2], table[:, 3], owners, top, sign, settings[best], len(known), len(diverged)
    )


def _sign(results: Results, metric: str) -> int:
    signs = {limit.metric: -1 if limit.max is None else 1 for limit in results.spec.constraints or []}
    signs |= {objective.metric: objective.sign for objective in results.spec.objectives}
    if metric not in signs and not any(metric in trial.status.metrics for trial in results.counting):
        names = sorted({*signs, *(name for trial in results.counting for name in trial.status.metrics)})
        raise UnknownMetricError(f"No trial has reported {metric}; choose from {', '.join(names)}.")
    return signs.get(metric, 1)


def _spread(points: Array, first: int, count: int) -> Lines:
    """Each is the farthest from all before it."""
    chosen, nearest, squares = [first], np.full(len(points), np.inf), (points**2).sum(axis=1)
    while len(chosen) < min(count, len(points)):
        nearest = np.minimum(nearest, squares + squares[chosen[-1]] - 2 * (points @ points[chosen[-1]]))
        nearest[chosen[-1]] = -np.inf
        chosen.append(int(nearest.argmax()))
    return np.array(chosen)


def _fence(losses: Array, spread: Lines) -> float:
    """A loss beyond it has blown up. Most crowd round the best, so the first ones and those far apart set the scale."""
    best, samples = float(losses.min()), (losses[:STARTERS], losses[spread[: YARDSTICK + 1]])

    def beyond(quantile: float, times: float) -> float:
        loss = max(float(np.quantile(sample, quantile, method="lower")) for sample in samples)
        return loss + (times * max(loss - best, abs(loss), abs(best)) or math.inf)

    return min(beyond(0.5, 100), beyond(0.25, 1e5))  # the second still holds when half of the space diverges


def _near_fence(losses: Array) -> float:
    poor = float(np.quantile(losses, 0.9, method="lower"))
    return poor + (3 * (poor - float(losses.min())) or math.inf)
