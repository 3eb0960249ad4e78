"""A Gaussian process that learns from every level of the resource, and predicts the highest."""

from functools import cached_property

import numpy as np
from scipy.stats import qmc

from halvard.insight.explanations.evidence import Evidence, UnexplainedError
from halvard.insight.explanations.kernel import OFFSET, inverse_root, likeliest
from halvard.search.dimensions import Array

MOST_FITTED = 200  # results on which the kernel's settings are chosen
LEAST_FIT = 0.15


class Surrogate:
    """It predicts `level + unit * kernel.between(rows, self.rows) @ weights`."""

    def __init__(self, evidence: Evidence) -> None:
        self.space, self.rows = evidence.space, evidence.rows
        depths, owners = evidence.depths, evidence.owners
        size = float(np.abs(evidence.values).max()) or 1
        values, levels = evidence.values / size, np.unique(depths, return_inverse=True)[1]
        means = np.bincount(levels, values) / np.bincount(levels)
        spread = float(np.std(values - means[levels]))
        if spread < 1e-12 or np.ptp(values[depths == 0]) == 0:
            raise UnexplainedError("The trials that were trained furthest all got the same value: nothing to explain.")
        self.unit, targets = size * spread, (values - means[levels]) / spread
        first = slice(MOST_FITTED)
        self.kernel = likeliest(self.space, self.rows[first], depths[first], owners[first], targets[first])
        self._root = inverse_root(self.kernel.covariance(self.kernel.between(self.rows, self.rows), depths, owners))
        inverse = self._root.T @ self._root
        pulls = inverse @ targets
        self._link, self._offset = self.kernel.link(np.zeros(1), depths)[0], OFFSET * (depths == 0)
        self.weights, self.level = pulls * self._link, size * means[-1] + self.unit * (self._offset @ pulls)

        # All of a trial's results are held out together, or its other rungs would give it away.
        blocks = (np.flatnonzero(owners == owner) for owner in np.unique(owners))
        errors = np.concatenate([np.linalg.solve(inverse[np.ix_(block, block)], pulls[block]) for block in blocks])
        self.fit = float(1 - np.mean(errors**2))
        # The kernel's settings have seen every trial, so with few of them even noise seems a little predictable.
        if self.fit < np.clip(((self.space.counts > 1).sum() + 5) / evidence.trials, LEAST_FIT, 0.7):
            raise UnexplainedError(
                f"The settings predict held-out trials too poorly to explain them (R2 {self.fit:.2f} on "
                f"{evidence.trials} trials). Either noise outweighs them, or it takes more trials."
            )

    def predict(self, rows: Array) -> Array:
        return np.asarray(self.level + self.unit * (self.kernel.between(rows, self.rows) @ self.weights))

    def curves(self, stack: Array) -> tuple[Array, Array]:
        """The means, and the variances in units of `unit` squared, by layer and row."""
        across = self.kernel.between(stack, self.rows)
        whitened = self._whitened(across.reshape(-1, len(self.rows)))
        variances = self.kernel.signal + OFFSET - np.einsum("ij,ij->i", whitened, whitened)
        return self.level + self.unit * (across @ self.weights), variances.reshape(stack.shape[:2]).clip(0)

    def doubt(self, stack: Array) -> Array:
        """The deviation of each layer's average."""
        whitened = self._whitened(self.kernel.between(stack, self.rows).mean(axis=1))
        prior = self.kernel.between(stack, stack).mean(axis=(1, 2)) + OFFSET
        return np.asarray(self.unit * np.sqrt((prior - (whitened**2).sum(axis=1)).clip(0)))

    @cached_property
    def uniform(self) -> Array:
        """Even draws of allowed settings. They are not canonical, so a child has a value for when it is switched on."""
        rows = qmc.Sobol(len(self.space), rng=0).random(2048)
        return np.asarray(rows[self.space.permitted(self.space.canonical(rows))])

    @cached_property
    def unknown(self) -> float:
        """The share of the variance over the space that the trials leave open, mostly where none of them went."""
        if len(self.uniform) < 2:
            return 1.0
        means, variances = self.curves(self.space.canonical(self.uniform[:256])[None])
        return float(variances.mean() / max(variances.mean() + (means / self.unit).var(), 1e-12))

    @cached_property
    def total_effects(self) -> Array:
        """Roughly the share of the variance in which each parameter has any part, interactions included."""
        rows = self.uniform[:256]
        effects = np.zeros(len(self.space))
        if len(rows) < 2:
            return effects + 1
        others = np.random.default_rng(0).random(rows.shape)
        base = self.space.canonical(rows)
        across = self.kernel.between(base, self.rows) * self.weights
        for column in range(len(self.space)):
            moved = self.space.canonical(np.where(np.arange(len(self.space)) == column, others, rows))
            changed = across.copy()
            for at in np.flatnonzero(~np.isclose(moved, base, equal_nan=True).all(axis=0)).tolist():
                new, old = (self.kernel.factor(at, each[:, at], self.rows[:, at]) for each in (moved, base))
                changed *= new / old
            effects[column] = np.mean((changed - across).sum(axis=1) ** 2) / 2
        return np.asarray(effects / max(across.sum(axis=1).var(), 1e-12))

    def _whitened(self, across: Array) -> Array:
        return np.asarray((across * self._link + self._offset) @ self._root.T)
