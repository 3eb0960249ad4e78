"""The covariance between two results, and how its settings are learned.

    k = (signal * Matern52(x, x') + trend * x.x' + rim(x) rim(x') + luck * [same trial]) * B(rung, rung')
        + noise * [same result]

B makes the rungs a Markov chain in the logarithm of the resource. Its length, the `memory`, says how far a low rung can
be trusted, and is learned with the rest. So is `growth`, by which differences widen or shrink as training goes on.
Each rung has a mean of its own, since only the better trials reach the higher ones.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from halvard.search.dimensions import Array
from halvard.search.pareto import Lines

JITTER = 1e-6
EVALUATIONS = 20  # of the likelihood, in one fit

# Log-normal priors, for results with a deviation of 1: the median, the deviation of the logarithm, and its bounds.
LENGTH = (0.5, 1.0, (-2.5, 5))  # times the root of the dimension (Hvarfner 2024)
SIGNAL = (1.0, 1.0, (-5, 4))
TREND = (0.5, 1.5, (-8, 4))
LUCK = (0.01, 1.5, (-12, 1))
NOISE = (0.01, 2.0, (-12, 1))
MEMORY = (8.0, 1.2, (-2, 6))  # a twentieth of the resource then has a correlation of 0.7 with all of it
GROWTH = (1.0, 0.15, (-1, 1))


@dataclass(frozen=True)
class Inputs:
    points: Array
    rungs: Lines
    trials: Lines

    def __len__(self) -> int:
        return len(self.rungs)

    def __add__(self, other: "Inputs") -> "Inputs":
        points = np.vstack([self.points, other.points])
        return Inputs(points, np.append(self.rungs, other.rungs), np.append(self.trials, other.trials))


def matern(a: Array, b: Array) -> tuple[Array, Array]:
    """The kernel, and its distance times the square root of 5."""
    squared = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
    distance = np.sqrt(5 * np.maximum(squared, 0))
    return (1 + distance * (1 + distance / 3)) * np.exp(-distance), distance


class Kernel:
    """Its `settings` are logarithms: of a length for each parameter, then of the other six in the order above."""

    def __init__(self, owner: Lines, depths: Array) -> None:
        self.owner, count = owner, int(owner.max()) + 1
        self._apart, self._together = np.abs(depths[:, None] - depths), depths[:, None] + depths
        medians, doubts, self._bounds = zip(*[LENGTH] * count, SIGNAL, TREND, LUCK, NOISE, MEMORY, GROWTH, strict=True)
        scales = [math.sqrt(count)] * count + [1, min(1, 8 / count), 1, 1, 1, 1]
        self.expected, self._doubts = np.log(np.multiply(medians, scales)), np.array(doubts)

    def rim(self, points: Array) -> Array:
        """0 at the centre of the space, and 1 in its corners."""
        return np.asarray(4 * np.einsum("ij,ij->i", points, points) / (self.owner[-1] + 1))

    def between_rungs(self, settings: Array) -> Array:
        return np.asarray(np.exp(settings[-1] * self._together - self._apart / np.exp(settings[-2])))

    def fit(self, inputs: Inputs, targets: Array) -> Array:
        """The likeliest settings, always from the same start, so that they depend on the data alone."""
        from scipy.optimize import minimize  # slow to import

        def cost(standard: Array) -> tuple[float, Array]:
            value, gradient = self.cost(self.expected + standard * self._doubts, inputs, targets)
            return float(value + standard @ standard / 2), gradient * self._doubts + standard

        bounds = (np.array(self._bounds) - self.expected[:, None]) / self._doubts[:, None]
        options = {"maxfun": EVALUATIONS, "maxiter": EVALUATIONS}
        found = minimize(cost, np.zeros(len(bounds)), method="L-BFGS-B", jac=True, bounds=bounds, options=options)
        return np.asarray(self.expected + found.x * self._doubts)

    def cost(self, settings: Array, inputs: Inputs, targets: Array) -> tuple[float, Array]:
        """The negative log likelihood with the rungs' means integrated out, and its gradient."""
        signal, trend, luck, noise, memory = np.exp(settings[-6:-1])
        scaled, at = inputs.points / np.exp(settings[self.owner]), np.eye(len(self._apart))[inputs.rungs]
        (smooth, distance), rungs = matern(scaled, scaled), at @ self.between_rungs(settings) @ at.T
        parts = (
            signal * smooth,
            trend * inputs.points @ inputs.points.T,
            luck * (inputs.trials[:, None] == inputs.trials),
        )
        rim = self.rim(inputs.points)
        across = parts[0] + parts[1] + parts[2] + np.outer(rim, rim)
        factor, failed = lapack.dpotrf(across * rungs + (noise + JITTER) * np.eye(len(targets)), lower=1, clean=1)
        if failed:
            return 1e12, np.zeros_like(settings)
        root = lapack.dtrtri(factor, lower=1)[0]
        inverse, means = root.T @ root, at[:, at.any(axis=0)]
        pulled = inverse @ means
        inverse -= pulled @ np.linalg.solve(means.T @ pulled, pulled.T)
        weights = inverse @ targets
        value = (targets @ weights + np.linalg.slogdet(means.T @ pulled)[1]) / 2 + np.log(factor.diagonal()).sum()

        misfit = (inverse - np.outer(weights, weights)) / 2
        shared = misfit * rungs
        slopes = shared * (signal * 10 / 3) * (1 + distance) * np.exp(-distance)
        by_column = slopes.sum(axis=1) @ scaled**2 - (scaled * (slopes @ scaled)).sum(axis=0)
        by_rung = at.T @ (shared * across) @ at
        rest = [*(np.vdot(shared, part) for part in parts), noise * misfit.trace()]
        rest += [np.vdot(by_rung, self._apart) / memory, np.vdot(by_rung, self._together)]
        return float(value), np.append(np.bincount(self.owner, by_column), rest)
