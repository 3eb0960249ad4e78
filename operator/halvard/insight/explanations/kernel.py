"""The covariance between two results, in a form whose averages over the space can be worked out.

    k = (signal * product of (1 - w + w * likeness) + luck * [same trial]) * B(depth, depth')
        + offset * [same depth] + noise * [same result]

Each parameter has a factor, so an average over the space is a product of averages over single axes. Small weights `w`
make it a sum of single effects, which few trials can pin down. B is the search's own link between rungs. The search's
kernel is not used whole, as it presumes that corners are bad and does not split into factors.
"""

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.special import expit

from halvard.search.dimensions import Array
from halvard.search.gp.kernel import GROWTH, MEMORY
from halvard.search.pareto import Lines
from halvard.search.space import Space

EVALUATIONS = 40
OFFSET = 10.0

# Log-normal priors, as in the search: the median, the deviation of the logarithm, and its bounds.
LENGTH = (1.0, 1.3, (-3, 4))
ODDS = (0.1, 2.5, (-12, 4))  # of a weight
SIGNAL = (4.0, 2.5, (-4, 8))
LUCK = (0.005, 3.0, (-13, 1))
NOISE = (0.01, 3.0, (-12, 1))


class Kernel:
    """Its `settings` are logarithms: each parameter's length, each one's odds, signal, luck, noise, memory, growth."""

    def __init__(self, space: Space, settings: Array) -> None:
        self._ordered, count = space.ordered, len(space)
        self._lengths, self._weights = np.exp(settings[:count]), expit(settings[count : 2 * count])
        self.signal, self._luck, self._noise, self._memory = np.exp(settings[-5:-1])
        self._growth = settings[-1]

    def factor(self, column: int, a: Array, b: Array) -> Array:
        """Between the positions along the last axis of each."""
        return np.asarray(1 + self._weights[column] * (self._likeness(column, a, b)[0] - 1))

    def between(self, a: Array, b: Array) -> Array:
        """For stacks of rows. A column that is the same throughout a stack is worked out once."""
        steady, changing = np.array(self.signal), np.array(1.0)
        for column in range(len(self._ordered)):
            factor = self.factor(column, _once(a[..., column]), _once(b[..., column]))
            steady, changing = (steady * factor, changing) if factor.ndim == 2 else (steady, changing * factor)
        return np.broadcast_to(steady * changing, (*a.shape[:-1], b.shape[-2]))

    def link(self, a: Array, b: Array) -> Array:
        return np.asarray(np.exp(self._growth * (a[:, None] + b) - np.abs(a[:, None] - b) / self._memory))

    def covariance(self, smooth: Array, depths: Array, owners: Lines) -> Array:
        linked = (smooth + self._luck * (owners[:, None] == owners)) * self.link(depths, depths)
        return np.asarray(linked + OFFSET * (depths[:, None] == depths) + self._noise * np.eye(len(depths)))

    def cost(self, rows: Array, depths: Array, owners: Lines, targets: Array) -> tuple[float, Array]:
        """The negative log likelihood, and its gradient."""
        smooth, by_length, by_odds = np.full((len(rows), len(rows)), self.signal), [], []
        for column, weight in enumerate(self._weights):
            likeness, distance, decay = self._likeness(column, rows[:, column], rows[:, column])
            factor = 1 + weight * (likeness - 1)
            smooth *= factor
            by_length.append(weight / 3 * distance**2 * (1 + distance) * decay / factor)
            by_odds.append((1 - weight) * (1 - 1 / factor))
        root = inverse_root(self.covariance(smooth, depths, owners))
        inverse = root.T @ root
        pulls = inverse @ targets
        misfit = (inverse - np.outer(pulls, pulls)) / 2
        linked = misfit * self.link(depths, depths)
        shared, lucky = linked * smooth, linked * self._luck * (owners[:, None] == owners)
        gradient = [np.vdot(shared, slope) for slope in by_length + by_odds]
        gradient += [shared.sum(), lucky.sum(), self._noise * misfit.trace()]
        gradient += [np.vdot(shared + lucky, np.abs(depths[:, None] - depths)) / self._memory]
        gradient += [np.vdot(shared + lucky, depths[:, None] + depths)]
        return float(targets @ pulls / 2 - np.log(root.diagonal()).sum()), np.array(gradient)

    def _likeness(self, column: int, a: Array, b: Array) -> tuple[Array, Array, Array]:
        """Matérn 5/2, with its distance and decay. Inactive is like nothing but itself, as a category is."""
        a, b = (np.where(np.isnan(each), -1e3, each) for each in (a, b))
        apart = np.abs(a[..., :, None] - b[..., None, :])
        distance = np.minimum(apart * (5**0.5 / self._lengths[column] if self._ordered[column] else 1e9), 40)
        decay = np.exp(-distance)
        return (1 + distance * (1 + distance / 3)) * decay, distance, decay


def likeliest(space: Space, rows: Array, depths: Array, owners: Lines, targets: Array) -> Kernel:
    priors = [LENGTH] * len(space) + [ODDS] * len(space) + [SIGNAL, LUCK, NOISE, MEMORY, GROWTH]
    medians, doubts, limits = (np.array(each) for each in zip(*priors, strict=True))
    medians[len(space) : 2 * len(space)] *= min(1, 8 / len(space))

    def kernel(standard: Array) -> Kernel:
        return Kernel(space, np.log(medians) + standard * doubts)

    def cost(standard: Array) -> tuple[float, Array]:
        value, gradient = kernel(standard).cost(rows, depths, owners, targets)
        return float(value + standard @ standard / 2), gradient * doubts + standard

    bounds = (limits - np.log(medians)[:, None]) / doubts[:, None]
    options = {"maxfun": EVALUATIONS, "ftol": 1e-4}
    return kernel(minimize(cost, np.zeros(len(priors)), method="L-BFGS-B", jac=True, bounds=bounds, options=options).x)


def inverse_root(covariance: Array) -> Array:
    return np.asarray(lapack.dtrtri(np.linalg.cholesky(covariance), lower=1)[0])


def _once(positions: Array) -> Array:
    same = positions.ndim > 1 and np.array_equal(positions[1:], positions[:-1], equal_nan=True)
    return np.asarray(positions[0]) if same else positions
