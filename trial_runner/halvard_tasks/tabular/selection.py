"""Greedy ensemble selection (Caruana 2004), on predictions for rows that the models never saw."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from halvard_tasks.greedy import greedy as greedy_weights
from halvard_tasks.tabular.scores import FLOOR, Array, errors, row_losses

BAGS = 12
BAGGED_ROWS = 10_000  # with more, the selection is in little danger of fitting their noise
MOST_MEMBERS = 12
LEAST_WEIGHT = 0.02


def greedy(
    errors: Array, has_classes: bool, rounds: int, allowed: Callable[[Array], bool] = lambda weights: True
) -> Array | None:
    return greedy_weights(errors, lambda blends: row_losses(blends, has_classes), rounds, allowed)


def error_lines(truth: Array, guesses: Sequence[Array]) -> Array:
    scale = 1 if guesses[0].ndim == 2 else truth.std() or 1
    return np.array([errors(truth, guess) / scale for guess in guesses], np.float32)


def select(truth: Array, guesses: Sequence[Array], rounds: int, seed: int = 0) -> Array:
    """On few rows, the weights are a mean over resampled rows, so that no model wins by its luck on some."""
    lines, has_classes, rng = error_lines(truth, guesses), guesses[0].ndim == 2, np.random.default_rng(seed)
    bags = [lines]
    if len(truth) < BAGGED_ROWS and rounds > 1:
        bags, rounds = [lines[:, rng.choice(len(truth), len(truth))] for _ in range(BAGS)], max(2, rounds // 3)
    weights = np.mean([found for bag in bags if (found := greedy(bag, has_classes, rounds)) is not None], axis=0)
    weights[np.argsort(-weights)[MOST_MEMBERS:]] = 0
    weights[weights < min(LEAST_WEIGHT, weights.max())] = 0
    return np.asarray(weights / weights.sum())


def sharpened(guess: Array, power: float) -> Array:
    if power == 1:
        return guess
    raised = np.maximum(guess, FLOOR) ** power
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


def calibration(truth: Array, guess: Array) -> float:
    """The power to raise probabilities to, since a mean of models is too unsure. It must gain more than by chance."""
    if guess.ndim == 1:
        return 1
    powers = np.arange(14, 31) / 20
    costs = [row_losses(errors(truth, sharpened(guess, power)), True).sum() + (power != 1) for power in powers]
    return float(powers[np.argmin(costs)])
