"""What a Gaussian process believes, given the results."""

import numpy as np
from scipy.linalg import lapack

from halvard.search.dimensions import Array
from halvard.search.gp.kernel import JITTER, Inputs, Kernel, matern

# People set ranges around what they expect to work, so corners are presumed worse by this many deviations until the
# results say otherwise. Without it, the uncertainty there draws most of a short search.
RIM = 0.75
# Short runs favour extremes that a long one pays for, such as the highest learning rate and no regularisation. So the
# last rung has a penalty of its own on corners, which a few full trainings are enough to confirm or to overturn.
LATE_RIM, LATE_RIM_DOUBT = 1.5, 4


class Posterior:
    """Predicts the last rung. `pending` results shrink the uncertainty and leave the mean alone.

    `late_rim` is what to presume of the last rung's own penalty on corners. None: there is no such thing.
    """

    def __init__(
        self,
        kernel: Kernel,
        settings: Array,
        inputs: Inputs,
        targets: Array,
        pending: Inputs,
        late_rim: float | None = None,
    ) -> None:
        self._signal, self._trend, luck, noise = np.exp(settings[-6:-2])
        self._lengths, self._rungs = np.exp(settings[kernel.owner]), kernel.between_rungs(settings)
        self._rim = kernel.rim
        self._inputs = every = inputs + pending
        self._scaled = every.points / self._lengths
        covariance = self._across(every.points) + luck * (every.trials[:, None] == every.trials)
        covariance = covariance * self._rungs[every.rungs][:, every.rungs] + (noise + JITTER) * np.eye(len(every))
        self._root = lapack.dtrtri(np.linalg.cholesky(covariance), lower=1)[0]
        root = self._root[: len(targets), : len(targets)]
        rim, presumed = self._rim(inputs.points), late_rim or 0
        late = rim * (inputs.rungs == len(self._rungs) - 1) * (late_rim is not None)
        whitened = root @ (targets - RIM * rim - presumed * late)
        means = root @ np.column_stack([late, inputs.rungs[:, None] == np.unique(inputs.rungs)])
        precision = means.T @ means
        precision[0, 0] += LATE_RIM_DOUBT**-2
        levels = np.linalg.solve(precision, means.T @ whitened)
        weights = np.append(root.T @ (whitened - means @ levels), np.zeros(len(pending)))
        self._weights = self._rungs[-1, every.rungs] * weights
        self._penalty = RIM + presumed + float(levels[0])
        self.level = float(levels[-1])  # the mean of the highest rung seen, to which predictions are relative
        self.noise = float(np.sqrt(luck + noise))

    def predict(self, points: Array, rung: int = -1) -> tuple[Array, Array]:
        """The mean at the last rung, and the deviation at the one given, on the same scale.

        Doubt that only a longer run could resolve would draw short ones to the same place again and again.
        """
        across, scale = self._across(points), self._rungs[rung, rung]
        whitened = (across * self._rungs[rung, self._inputs.rungs]) @ self._root.T
        prior = self._signal + self._trend * np.einsum("ij,ij->i", points, points) + self._rim(points) ** 2
        variance = prior - np.einsum("ij,ij->i", whitened, whitened) / scale
        return self._mean(points, across), np.sqrt(np.maximum(variance, 1e-10))

    def minima(self, points: Array, count: int, rng: np.random.Generator) -> Array:
        """Samples of the lowest value among these points."""
        across, scaled = self._across(points), points / self._lengths
        whitened = (across * self._rungs[-1, self._inputs.rungs]) @ self._root.T
        covariance = self._signal * matern(scaled, scaled)[0] + self._trend * points @ points.T - whitened @ whitened.T
        covariance += np.outer(self._rim(points), self._rim(points))
        factor = np.linalg.cholesky(covariance + 1e-4 * np.diag(1 + covariance.diagonal()))
        return np.asarray((self._mean(points, across) + rng.normal(size=(count, len(points))) @ factor.T).min(axis=1))

    def _mean(self, points: Array, across: Array) -> Array:
        return np.asarray(across @ self._weights + self._penalty * self._rim(points))

    def _across(self, points: Array) -> Array:
        smooth = matern(points / self._lengths, self._scaled)[0]
        return np.asarray(
            self._signal * smooth
            + (self._trend * points) @ self._inputs.points.T
            + np.outer(self._rim(points), self._rim(self._inputs.points))
        )
