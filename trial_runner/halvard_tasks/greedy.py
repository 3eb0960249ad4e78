"""Greedy ensemble selection (Caruana 2004)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def greedy(
    errors: Array, loss: Callable[[Array], Array], rounds: int, allowed: Callable[[Array], bool] = lambda weights: True
) -> Array | None:
    """A weight for each line of `errors`: the best prefix of adding one at a time. None if nothing is `allowed`.

    A blend's errors must be the mean of its members'. `loss` gives what each error costs.
    """
    counts, total, each = np.zeros(len(errors)), np.zeros_like(errors[0]), np.eye(len(errors))
    best, lowest = None, np.inf
    for size in range(1, rounds + 1):
        losses = loss((total + errors) / size).mean(axis=1)
        pick = next((pick for pick in np.argsort(losses, kind="stable") if allowed((counts + each[pick]) / size)), None)
        if pick is None:
            break
        counts, total = counts + each[pick], total + errors[pick]
        if losses[pick] < lowest:
            best, lowest = counts / size, losses[pick]
    return best
