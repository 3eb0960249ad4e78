"""A Gaussian process over settings and rungs.

    k = (signal * Matern52(x, x') + trend * x.x' + luck * [same trial]) * B(rung, rung') + noise * [same result]

B makes the rungs a Markov chain in the logarithm of the resource. Its length, the `memory`, says how far a low rung can
be trusted, and is learned with the rest. So is `growth`, by which differences widen or shrink as training goes on.
Each rung has a mean of its own, since only the better trials reach the higher ones.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from halvard.search.dimensions import Array
from halvard.search.gp.knobs import K

Index = NDArray[np.intp]
JITTER = 1e-6
EVALUATIONS = 20  # of the likelihood, in one fit


@dataclass(frozen=True)
class Inputs:
    points: Array
    rungs: Index
    trials: Index

    def __len__(self) -> int:
        return len(self.rungs)

    def __add__(self, other: "Inputs") -> "Inputs":
        return Inputs(np.vstack([self.points, other.points]), np.append(self.rungs, other.rungs), np.append(self.trials, other.trials))


def matern(a: Array, b: Array) -> tuple[Array, Array]:
    """The kernel, and its distance times the square root of 5."""
    squared = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
    distance = np.sqrt(5 * np.maximum(squared, 0))
    return (1 + distance * (1 + distance / 3)) * np.exp(-distance), distance


class Kernel:
    """Its `settings` are the logarithms of one length for each parameter, signal, trend, luck, noise and memory, and
    then growth. Lengths are expected to grow with the root of the dimension (Hvarfner 2024).
    """

    def __init__(self, owner: Index, depths: Array) -> None:
        self.owner, count = owner, int(owner.max()) + 1
        self.apart, self.together = np.abs(depths[:, None] - depths), depths[:, None] + depths
        expected = [K['ls'] * math.sqrt(count)] * count + [1, K['lin'] * min(1, 8 / count), K['nug'], K['noise'], K['lz'], 1]
        self.expected, self._doubt = np.log(expected), np.array([K['lsd']] * count + [K['sigd'], K['lind'], 1.5, 2, K['lzd'], K['slope']])
        self._bounds = [(K['lo'], 5)] * count + [(-5, 4), (-8, 4), (-12, 1), (-12, 1), (-3, 5), (-3, 3)]

    def between_rungs(self, settings: Array) -> Array:
        return np.asarray(np.exp(settings[-1] * self.together - self.apart / np.exp(settings[-2])))

    def fit(self, inputs: Inputs, targets: Array) -> Array:
        """The likeliest settings, always from the same start, so that they depend on the data alone."""
        from scipy.optimize import minimize  # slow to import

        fixed = inputs.points @ inputs.points.T, inputs.trials[:, None] == inputs.trials, np.eye(len(self.apart))[inputs.rungs]
        options = {"maxfun": EVALUATIONS, "maxiter": EVALUATIONS}
        found = minimize(self.cost, self.expected, (inputs, targets, *fixed), "L-BFGS-B", True, bounds=self._bounds, options=options)
        return np.asarray(found.x)

    def cost(self, settings: Array, inputs: Inputs, targets: Array, dots: Array, same: Array, at: Array) -> tuple[float, Array]:
        """The negative log posterior with the rungs' means integrated out, and its gradient."""
        signal, trend, luck, noise, memory = np.exp(settings[-6:-1])
        scaled = inputs.points / np.exp(settings[self.owner])
        (smooth, distance), rungs = matern(scaled, scaled), at @ self.between_rungs(settings) @ at.T
        across = signal * smooth + trend * dots + luck * same
        factor, failed = lapack.dpotrf(across * rungs + (noise + JITTER) * np.eye(len(targets)), lower=1, clean=1)
        if failed:
            return 1e12, np.zeros_like(settings)
        root = lapack.dtrtri(factor, lower=1)[0]
        inverse, means = root.T @ root, at[:, at.any(axis=0)]
        pulled = inverse @ means
        inverse -= pulled @ np.linalg.solve(means.T @ pulled, pulled.T)
        weights = inverse @ targets
        misfit = (inverse - np.outer(weights, weights)) / 2
        shared = misfit * rungs
        slopes = shared * (signal * 10 / 3) * (1 + distance) * np.exp(-distance)
        by_column = slopes.sum(axis=1) @ scaled**2 - (scaled * (slopes @ scaled)).sum(axis=0)
        by_rung = at.T @ (shared * across) @ at
        rest = [scale * np.vdot(shared, part) for scale, part in ((signal, smooth), (trend, dots), (luck, same))]
        rest += [noise * misfit.trace(), np.vdot(by_rung, self.apart) / memory, np.vdot(by_rung, self.together)]
        surprise = (settings - self.expected) / self._doubt
        value = (targets @ weights + np.linalg.slogdet(means.T @ pulled)[1] + surprise @ surprise) / 2 + np.log(factor.diagonal()).sum()
        return float(value), np.append(np.bincount(self.owner, by_column), rest) + surprise / self._doubt


class Posterior:
    """Predicts the last rung. `pending` results shrink the uncertainty and leave the mean alone."""

    def __init__(self, kernel: Kernel, settings: Array, inputs: Inputs, targets: Array, pending: Inputs) -> None:
        self._signal, self._trend, self._luck, self.noise = np.exp(settings[-6:-2])
        self._lengths, self._rungs = np.exp(settings[kernel.owner]), kernel.between_rungs(settings)
        self._inputs = every = inputs + pending
        self._scaled = every.points / self._lengths
        covariance = self._across(every.points) + self._luck * (every.trials[:, None] == every.trials)
        covariance = covariance * self._rungs[every.rungs][:, every.rungs] + (self.noise + JITTER) * np.eye(len(every))
        self._root = lapack.dtrtri(np.linalg.cholesky(covariance), lower=1)[0]
        root = self._root[: len(targets), : len(targets)]
        whitened, means = root @ targets, root @ (inputs.rungs[:, None] == np.unique(inputs.rungs))
        levels = np.linalg.solve(means.T @ means, means.T @ whitened)
        self.level = float(levels[-1])  # predictions are relative to this mean of the highest rung seen
        self._weights = np.append(root.T @ (whitened - means @ levels), np.zeros(len(pending)))

    def predict(self, points: Array, rung: int = -1) -> tuple[Array, Array]:
        """The mean, and the deviation that a result at this rung would resolve."""
        across = self._across(points)
        whitened = (across * self._rungs[rung, self._inputs.rungs]) @ self._root.T
        prior = self._rungs[rung, rung] * (self._signal + self._trend * (points * points).sum(axis=1))
        variance = np.maximum(prior - (whitened * whitened).sum(axis=1), 1e-10) / self._rungs[rung, rung]
        return across @ (self._rungs[-1, self._inputs.rungs] * self._weights), np.sqrt(variance)

    def minima(self, points: Array, count: int, rng: np.random.Generator) -> Array:
        """Samples of the lowest value among these points."""
        towards = self._across(points) * self._rungs[-1, self._inputs.rungs]
        whitened, scaled = towards @ self._root.T, points / self._lengths
        covariance = self._signal * matern(scaled, scaled)[0] + self._trend * points @ points.T - whitened @ whitened.T
        factor = np.linalg.cholesky(covariance + 1e-4 * np.eye(len(points)))
        return np.asarray((towards @ self._weights + rng.normal(size=(count, len(points))) @ factor.T).min(axis=1))

    def _across(self, points: Array) -> Array:
        return np.asarray(self._signal * matern(points / self._lengths, self._scaled)[0] + self._trend * points @ self._inputs.points.T)
