"""Functional ANOVA (Hutter 2014): the share of the variance over the whole space that each parameter causes alone.

Once the parents of conditions are fixed, the surrogate is a sum of products over independent axes. So its marginals and
its variance follow from averages along single axes, and no settings have to be sampled.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from scipy.stats import qmc

from halvard.api.parameters import Parameter
from halvard.insight.explanations.surrogate import Surrogate
from halvard.search.dimensions import Array, Dimension, LogInteger

NODES = 256  # on an axis that has more values
MOST_BRANCHES = 1024  # combinations of the parents' values; more are sampled


def shares(surrogate: Surrogate, parameters: Sequence[Parameter]) -> dict[str, float]:
    """Largest first. What they leave of 1 is due to interactions."""
    space, kernel = surrogate.space, surrogate.kernel
    named = {name for parameter in parameters for name in parameter.when or {}}
    parents = [column for column, name in enumerate(space.names) if name in named]
    others = [column for column in range(len(space)) if column not in parents]
    axes = [*map(_nodes, space.dimensions)]
    drawn, chances = _branches(axes, parents)
    branches = space.canonical(drawn)
    active = ~np.isnan(branches)

    # By branch and result: `fixed` has the factors that a branch decides, and `averaged` the others' means too.
    fixed = np.tile(kernel.signal * surrogate.weights, (len(branches), 1))
    for column in range(len(space)):
        decided = ~active[:, column] | (column in parents)
        fixed[decided] *= kernel.factor(column, branches[decided, column], surrogate.rows[:, column])
    factors = {column: kernel.factor(column, axes[column][0], surrogate.rows[:, column]) for column in others}
    averaged = fixed.copy()
    for column in others:
        averaged[active[:, column]] *= axes[column][1] @ factors[column]
    means = averaged.sum(axis=1)

    alone = {}
    for column in parents:
        groups = np.unique(drawn[:, column], return_inverse=True)[1]
        weights = np.bincount(groups, chances).astype(float)
        alone[column] = _variance(np.bincount(groups, chances * means) / weights, weights)
    for column in others:
        rest = (chances * active[:, column]) @ averaged / (axes[column][1] @ factors[column])
        alone[column] = _variance(factors[column] @ rest, axes[column][1])

    total = _variance(means, chances)
    for pattern in np.unique(active, axis=0):
        alike, covariance, centre = (active == pattern).all(axis=1), np.zeros((1, 1)), np.ones(fixed.shape[1])
        for column in filter(pattern.__getitem__, others):
            # E[kk'] - E[k]E[k'] of a growing product, built up so that no large numbers cancel.
            mean = axes[column][1] @ factors[column]
            own = (factors[column] - mean).T * axes[column][1] @ (factors[column] - mean)
            covariance, centre = (
                covariance * (own + np.outer(mean, mean)) + own * np.outer(centre, centre),
                centre * mean,
            )
        if covariance.size > 1:
            total += chances[alike] @ ((fixed[alike] @ covariance) * fixed[alike]).sum(axis=1)
    total = max(total, sum(alone.values()), 1e-12)
    return {space.names[column]: float(alone[column] / total) for column in sorted(alone, key=lambda c: -alone[c])}


def _nodes(axis: Dimension) -> tuple[Array, Array]:
    """Positions, and the chance of each."""
    count = NODES if axis.count > (NODES if axis.ordered else math.inf) or isinstance(axis, LogInteger) else axis.count
    positions, repeats = np.unique(axis.snap((np.arange(count) + 0.5) / count), return_counts=True)
    return positions, repeats / count


def _branches(axes: list[tuple[Array, Array]], parents: list[int]) -> tuple[Array, Array]:
    """Rows with the parents' values in every combination, and the chance of each."""
    if math.prod(len(axes[column][0]) for column in parents) <= MOST_BRANCHES:
        picks = np.array([*itertools.product(*(range(len(axes[column][0])) for column in parents))], int)
        chances = np.prod([np.ones(len(picks)), *(axes[c][1][picks[:, at]] for at, c in enumerate(parents))], axis=0)
    else:
        draws = qmc.Sobol(len(parents), rng=0).random(MOST_BRANCHES)
        picks = np.column_stack([axes[c][1].cumsum().searchsorted(draws[:, at]) for at, c in enumerate(parents)])
        chances = np.full(MOST_BRANCHES, 1 / MOST_BRANCHES)
    rows = np.full((len(picks), len(axes)), 0.5)
    for at, column in enumerate(parents):
        rows[:, column] = axes[column][0][picks[:, at]]
    return rows, chances


def _variance(values: Array, chances: Array) -> float:
    return float(chances @ (values - chances @ values) ** 2)
