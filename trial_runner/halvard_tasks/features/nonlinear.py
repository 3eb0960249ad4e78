"""Non-linear features, after AutoFeat: transforms and their products, chosen by L1 on a linear model's residuals."""

from __future__ import annotations

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso

from halvard_tasks.features.evidence import Array, span, standard, unexplained
from halvard_tasks.features.formulas import PRODUCT, UNARY, Formula, FormulaFeatures, Step, confirm, table

MOST_COLUMNS = 24
SHORTLIST = 100


class NonlinearFeatures(FormulaFeatures):
    """Candidates are chosen on half of the rows, must outweigh shuffled ones there, and must hold on the other half."""

    def __init__(self, max_features: int = 16, classify: bool | None = None) -> None:
        self.max_features = max_features
        self.classify = classify

    def _choose(self, X: Array, target: Array, order: list[int], linear: Array) -> list[Formula]:
        half, columns = len(X) // 2, order[:MOST_COLUMNS]
        varied = [i for i in columns if len(np.unique(X[:, i])) > 2]  # any transform of a flag is that flag
        pool: list[Formula] = [*columns, *(Step(operator, (i,)) for operator in UNARY for i in varied)]
        factors, chosen = table(pool, X[:half]), list[Formula]()
        for _ in range(3):  # a strong feature hides weaker ones until it is in the model
            known = np.column_stack([linear, table(chosen, X)])
            basis = span(standard(known[:half]))
            residuals = standard(unexplained(standard(target[:half]), basis))
            candidates = [*pool[len(columns) :], *_products(pool, len(columns), factors, residuals)]
            values = standard(unexplained(table(candidates, X[:half]), basis))
            best = np.argsort(-np.abs(values.T @ residuals).max(axis=1), kind="stable")[:SHORTLIST]
            proposed = [candidates[best[i]] for i in _lasso(values[:, best], residuals)] if len(best) else []
            if not (proven := confirm(proposed, X[half:], target[half:], known[half:])):
                break
            chosen += proven
        return chosen[: self.max_features]


def _products(pool: list[Formula], plain: int, factors: Array, residuals: Array) -> list[Formula]:
    """The most promising products: of two plain columns, and of any two. Matrix products score them all at once."""
    scores = np.max([np.abs(factors.T @ (factors * each[:, None])) for each in residuals.T], axis=0)
    scores = np.triu(scores / np.sqrt((factors**2).T @ factors**2 + 1e-9), 1)
    pairs = [
        divmod(int(place), len(part))
        for part in (scores[:plain, :plain], scores)
        for place in np.argsort(-part, axis=None, kind="stable")[:SHORTLIST]
    ]
    return [Step(PRODUCT, (pool[a], pool[b])) for a, b in dict.fromkeys(pairs) if a < b]


def _lasso(values: Array, residuals: Array) -> list[int]:
    """The columns that weigh more than every shuffled one, heaviest first."""
    noise = np.random.default_rng(0).permutation(values)
    model = Lasso(alpha=2 / np.sqrt(len(values)), precompute=True, max_iter=200, tol=1e-3)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # rough weights are enough for a shortlist
        model.fit(np.column_stack([values, noise]), residuals)
    real, shuffled = np.split(np.abs(np.atleast_2d(model.coef_)).max(axis=0), 2)
    return [int(i) for i in np.argsort(-real, kind="stable") if real[i] > shuffled.max()]
