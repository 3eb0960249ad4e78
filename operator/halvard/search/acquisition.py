"""How much a setting is wanted, given a model's mean and deviation for its loss.

Each is a logarithm or works as one, so that priors and the chance of keeping to the limits are added to it.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import erfcx, log_ndtr, logsumexp, ndtr

from halvard.search.dimensions import Array
from halvard.search.space import Space

LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


def log_expected_improvement(mean: Array, deviation: Array, best: float | Array) -> Array:
    """Far from the best the plain formula underflows, which would leave nothing to climb (Ament 2023)."""
    z = ((best - mean) / deviation).clip(-1e4, 1e150)
    near, far = np.maximum(z, -1), np.minimum(z, -1)
    plain = np.log(near * ndtr(near) + np.exp(-0.5 * near**2 - LOG_ROOT_TWO_PI))
    tail = -0.5 * far**2 - LOG_ROOT_TWO_PI + np.log1p(far * math.sqrt(math.pi / 2) * erfcx(-far / math.sqrt(2)))
    return np.asarray(np.log(deviation) + np.where(z > -1, plain, tail))


def log_probability_of_improvement(mean: Array, deviation: Array, best: float) -> Array:
    return np.asarray(log_ndtr((best - mean) / deviation))


def confidence_bound(mean: Array, deviation: Array, beta: float) -> Array:
    """The lower bound, negated so that more is better."""
    return math.sqrt(beta) * deviation - mean


def max_value_entropy(mean: Array, deviation: Array, minima: Array) -> Array:
    """What a result here would tell of the lowest loss, given samples of that (Wang and Jegelka 2017)."""
    gamma = (mean[:, None] - minima) / deviation[:, None]
    below = log_ndtr(gamma)
    return np.asarray((gamma * np.exp(-0.5 * gamma**2 - LOG_ROOT_TWO_PI - below) / 2 - below).mean(axis=1))


def log_hypervolume_improvement(means: Array, deviations: Array, boxes: tuple[Array, Array]) -> Array:
    """Its expectation, by line and objective. With independent models it is exact, so nothing has to be sampled."""
    lower, upper = (log_expected_improvement(means[:, None], deviations[:, None], corner) for corner in boxes)
    lower = np.where(np.isinf(boxes[0]), -np.inf, np.minimum(lower, upper - 1e-12))
    return np.asarray(logsumexp((upper + np.log1p(-np.exp(lower - upper))).sum(axis=2), axis=1))


def named(
    name: str, best: float, trials: int, dimensions: int, minima: Callable[[], Array]
) -> Callable[[Array, Array], Array]:
    """The function that `search.acquisition` names, for losses with a deviation near 1."""
    if name == "pi":
        return lambda mean, deviation: log_probability_of_improvement(mean, deviation, best - 0.05)  # else it is greedy
    if name == "lcb":
        # A fifth of what the theory asks, which explores far too long (Srinivas 2010).
        beta = 0.4 * math.log(dimensions * max(trials, 2) ** 2)
        return lambda mean, deviation: confidence_bound(mean, deviation, beta)
    if name == "mes":
        samples = np.minimum(minima(), best - 1e-3)
        return lambda mean, deviation: np.log(np.maximum(max_value_entropy(mean, deviation, samples), 1e-300))
    return lambda mean, deviation: log_expected_improvement(mean, deviation, best)


def neighbours(space: Space, rows: Array, count: int, rng: np.random.Generator, reach: Array | float = 1) -> Array:
    """Rows that differ from the given ones in a few parameters, by steps both small and large."""
    rows = rows[rng.integers(len(rows), size=count)]
    anew = rng.random(rows.shape)
    steps = rng.normal(size=rows.shape) * np.array([0.03, 0.1, 0.3])[rng.integers(3, size=(count, 1))]
    moved = np.where(space.ordered, (rows + steps * np.maximum(reach, 3 / space.counts)).clip(0, 1), anew)
    changes = rng.random(rows.shape) < np.where(space.ordered, 0.5, min(0.3, 2 / len(space)))
    return np.where(np.isnan(rows), anew, np.where(changes, moved, rows))


def climb(
    space: Space,
    score: Callable[[Array], Array],
    pool: Array,
    rng: np.random.Generator,
    rounds: int,
    reach: Array | float = 1,
) -> Array:
    """Improves on the best of the pool, and returns all that was seen, best first. `score` takes canonical rows."""

    def judged(rows: Array) -> Array:
        canonical = space.canonical(rows)
        return np.where(space.permitted(canonical), score(canonical), -np.inf)

    scores = judged(pool)
    for _ in range(rounds):
        more = neighbours(space, pool[np.argsort(-scores)[:4]], 80, rng, reach)
        pool, scores = np.vstack([pool, more]), np.append(scores, judged(more))
    return pool[np.argsort(-scores)]
