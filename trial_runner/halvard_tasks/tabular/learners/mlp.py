"""A small network that needs no PyTorch. What is judged and kept is a running mean of its weights.

All weights lie in one vector, so that a step of Adam is a few calls. At this size, calls are most of the cost.
"""

from __future__ import annotations

import itertools

import numpy as np
from scipy.special import softmax

from halvard_tasks.tabular.learners.base import Learner, Lesson, Pace, Settings
from halvard_tasks.tabular.scores import Array, loss

RATE = 0.004
BATCHES = 24  # between looks at the validation loss
MOST_LOOKS = 500
JUDGED_ROWS = 3000


class Network:
    """Two hidden layers. Each layer's last row is its bias."""

    def __init__(self, sizes: list[int], weights: Array) -> None:
        self.sizes, self.weights = sizes, weights

    def layers(self, vector: Array) -> list[Array]:
        shapes = [(inputs + 1, outputs) for inputs, outputs in itertools.pairwise(self.sizes)]
        ends = itertools.accumulate(rows * columns for rows, columns in shapes)
        return [vector[end - a * b : end].reshape(a, b) for end, (a, b) in zip(ends, shapes, strict=True)]

    def predict(self, x: Array) -> Array:
        output = _forward(self.layers(self.weights), x)[-1]
        return np.asarray(softmax(output.astype(float), axis=1) if self.sizes[-1] > 1 else output[:, 0])


def _forward(layers: list[Array], x: Array) -> list[Array]:
    values = [x]
    for layer in layers:
        sums = values[-1] @ layer[:-1] + layer[-1]
        values.append(sums if layer is layers[-1] else np.maximum(sums, 0, out=sums))
    return values


def _backward(layers: list[Array], x: Array, wanted: Array, gradients: list[Array]) -> None:
    *values, output = _forward(layers, x)
    error = ((softmax(output, axis=1) if output.shape[1] > 1 else output) - wanted) / len(x)
    for layer, value, gradient in reversed([*zip(layers, values, gradients, strict=True)]):
        np.matmul(value.T, error, out=gradient[:-1])
        error.sum(axis=0, out=gradient[-1])
        if value is not x:
            error = (error @ layer[:-1].T) * (value > 0)


def fit(lesson: Lesson, params: Settings, pace: Pace) -> Learner:
    rng, (rows, columns) = np.random.default_rng(lesson.seed), lesson.x.shape
    sizes = [columns, params["mlp.width"], params["mlp.width"], lesson.classes or 1]
    scales = [np.full((a + 1) * b, (a + b) ** -0.5) for a, b in itertools.pairwise(sizes)]
    weights = rng.normal(scale=np.concatenate(scales)).astype(np.float32)
    mean, best = Network(sizes, weights.copy()), weights
    gradient, first, second = np.zeros((3, len(weights)), np.float32)
    layers, gradients = mean.layers(weights), mean.layers(gradient)
    wanted = (lesson.y[:, None] == np.arange(lesson.classes) if lesson.classes else lesson.y[:, None]).astype(
        np.float32
    )
    batch, stopper = int(np.clip(rows / BATCHES, 32, 256)), pace.stopper(patience=8)
    draws = itertools.chain.from_iterable(
        np.array_split(rng.permutation(rows), max(1, rows // batch)) for _ in itertools.count()
    )
    steps = enumerate(draws, 1)
    for look in range(MOST_LOOKS):
        for step, drawn in itertools.islice(steps, min(BATCHES, rows // batch + 1)):
            _backward(layers, lesson.x[drawn], wanted[drawn], gradients)
            gradient += params["mlp.penalty"] / batch * weights
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 + 1e-16 - second)
            weights -= RATE * (1 - 0.99**step) ** 0.5 * first / np.sqrt(second)
        weights[np.abs(weights) < 1e-10] = 1e-10  # decayed weights would become denormal, and very slow
        mean.weights += (weights - mean.weights) * max(0.1, 3 / (look + 3))
        if stopper.improves(loss(lesson.valid_y[:JUDGED_ROWS], mean.predict(lesson.valid_x[:JUDGED_ROWS]))):
            best = mean.weights.copy()
        if stopper.done:
            break
    return Network(sizes, best)
