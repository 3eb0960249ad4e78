"""How good predictions are. A guess is a number for each row, or a row of class probabilities."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
FLOOR = 1e-7


def errors(truth: Array, guess: Array) -> Array:
    """What the loss needs of each row: the true class's probability, or the residual. Both are linear in the guess."""
    return guess[np.arange(len(truth)), truth] if guess.ndim == 2 else guess - truth


def row_losses(errors: Array, has_classes: bool) -> Array:
    return np.asarray(-np.log(np.maximum(errors, FLOOR)) if has_classes else errors**2)


def loss(truth: Array, guess: Array) -> float:
    """Log loss, or the root mean squared error."""
    mean = float(row_losses(errors(truth, guess), guess.ndim == 2).mean(dtype=np.float64))
    return mean if guess.ndim == 2 else float(np.sqrt(mean))


def scores(truth: Array, guess: Array) -> dict[str, float]:
    found = {"loss": loss(truth, guess)}
    if guess.ndim == 2:
        found["accuracy"] = float((guess.argmax(axis=1) == truth).mean())
    elif truth.var():
        found["r2"] = 1 - found["loss"] ** 2 / float(truth.var())
    return found


def fairness_gap(truth: Array, guess: Array, groups: Array) -> float:
    """The demographic parity difference: the most by which two groups differ in how often a class is predicted.

    For a number, it is the difference in the mean prediction, in standard deviations of the target.
    """
    if guess.ndim == 2:
        chosen = guess.argmax(axis=1)
        outcomes = [chosen == index for index in range(guess.shape[1])]
    else:
        outcomes = [guess / (truth.std() or 1)]
    sizes = np.bincount(groups)
    return max(float(np.ptp(np.bincount(groups, outcome)[sizes > 0] / sizes[sizes > 0])) for outcome in outcomes)
