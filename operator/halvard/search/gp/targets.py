"""Results as a Gaussian process can take them."""

import numpy as np

from halvard.search.dimensions import Array
from halvard.search.gp.knobs import K

FIRST_TRIALS = 12


def losses(results: Array, failed: np.ndarray, rung: int) -> Array:
    """By line and rung. Poor ones are squeezed, so that a run that blew up does not hide the differences that matter.

    The yardstick comes from the first trials, as later ones crowd round the best. A failure counts as a poor result.
    """
    results = np.where(failed[:, None], np.nan, results)
    known = ~np.isnan(results)
    lines = np.flatnonzero(known.any(axis=1))
    first = results[lines, known[lines].argmax(axis=1)][:FIRST_TRIALS]
    excess = (results - results[known].min()).clip(max=1e300)
    yardstick = np.sort(first)[int(K['q'] * len(first))] - results[known].min() or excess[known].max() or 1
    if K['warp'] == 'soft':
        u = excess / yardstick / K['c']
        squeezed = np.minimum(u, 1) + np.tanh(np.log(np.maximum(u, 1)) / 2) * 2
    elif K['warp'] == 'log':
        squeezed = np.log1p(np.minimum(excess / yardstick, 5) / K['c'])
    else:
        squeezed = results * np.nan
        for k in np.flatnonzero(known.any(axis=0)):
            e = results[:, k] - np.nanmin(results[:, k])
            squeezed[:, k] = np.log1p(np.minimum(e / yardstick, 5) / K['c'])
    if failed.any():
        for at in {int(known.any(axis=0).argmax()), rung}:
            if known[:, at].any():
                squeezed[failed, at] = max(np.nanmax(squeezed[:, at]), np.nanmin(squeezed[:, at]) + 1)
    return squeezed


def excesses(values: Array) -> Array:
    """Squeezed far from the limit, which stays at 0."""
    return np.asarray(np.arcsinh(values / (np.nanmedian(np.abs(values)) or 1)))
