"""Results as a Gaussian process can take them: each function gives a value, or NaN, by line and rung."""

from collections.abc import Callable

import numpy as np

from halvard.search.dimensions import Array
from halvard.search.gp.model import Model
from halvard.search.table import Table

FIRST_TRIALS = 12
WORST = 3  # yardsticks from the best


def losses(table: Table, objective: int, rung: int, squeeze: float) -> Array:
    """Measured from each rung's best. Poor ones are squeezed, so that a run that blew up hides nothing that matters.

    The yardstick comes from the first trials, as later ones crowd round the best. A failure counts as the worst result
    at the lowest rung, and at the one that is asked about.
    """
    results = _results(table, objective)
    known = ~np.isnan(results)
    if not known.any():
        return results
    lowest, yardstick = _measure(results)
    squeezed = np.log1p(squeeze * np.minimum(results - lowest, WORST * yardstick) / yardstick)
    for at in {int(known.any(axis=0).argmax()), rung}:
        if known[:, at].any() and table.failed.any():
            squeezed[table.failed, at] = max(np.nanmax(squeezed[:, at]), np.log1p(squeeze))
    return np.asarray(squeezed)


def as_losses(table: Table, objective: int, squeeze: float, model: Model) -> Callable[[Array], Array]:
    """Undoes `losses` for what this model of them predicts."""
    lowest, yardstick = _measure(_results(table, objective))
    best = lowest[~np.isnan(lowest)][-1]
    return lambda values: best + yardstick / squeeze * np.expm1((values + model.posterior.level) * model.unit)


def excesses(table: Table, limit: int) -> Array:
    """Squeezed far from the limit, which stays at 0. A trial's latest value stands for its last."""
    values = table.excesses[:, limit]
    typical = np.nanmedian(np.abs(values)) if not np.isnan(values).all() else 1
    return _at(table, np.arcsinh(values / (typical or 1)), np.full(len(table), -1))


def paces(table: Table) -> Array:
    """At the rung that each reached, since starting up weighs more in a short run."""
    return _at(table, np.log(table.paces), -1 - table.known[:, ::-1].argmax(axis=1))


def _results(table: Table, objective: int) -> Array:
    return np.where(table.failed[:, None], np.nan, table.losses[:, :, objective])


def _measure(results: Array) -> tuple[Array, float]:
    """Each rung's best, and the yardstick."""
    known = ~np.isnan(results)
    lines = np.flatnonzero(known.any(axis=1))[:FIRST_TRIALS]
    first, lowest = np.sort(results[lines, known[lines].argmax(axis=1)]), np.fmin.reduce(results)
    return lowest, first[int(0.6 * len(first))] - np.nanmin(lowest) or np.ptp(results[known]) or 1


def _at(table: Table, values: Array, rungs: np.ndarray) -> Array:
    placed = np.full(table.losses.shape[:2], np.nan)
    placed[np.arange(len(table)), rungs] = values
    return placed
