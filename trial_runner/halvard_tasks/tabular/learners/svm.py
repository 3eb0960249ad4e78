"""A least-squares support vector machine (Suykens 1999), with a Matérn 3/2 kernel: it forgives a poor width.

It is one Cholesky solve, so its time can be foreseen, and its leave-one-out scores come with it to calibrate on.
"""

from __future__ import annotations

import numpy as np
from scipy import linalg
from sklearn.linear_model import LogisticRegression

from halvard_tasks.tabular.learners.base import Fitted, Learner, Lesson, Pace, Settings
from halvard_tasks.tabular.scores import Array

MOST_ROWS = 5000


class Machine:
    def __init__(self, lesson: Lesson, params: Settings) -> None:
        self._centre = lesson.x.mean(axis=0)
        self._scale = np.float32(np.sqrt(3 * params["svm.gamma"] / (lesson.x.var(axis=0).sum() or 1)))
        self._vectors = (lesson.x - self._centre) * self._scale
        wanted = np.eye(lesson.classes)[lesson.y][:, lesson.classes == 2 :] if lesson.classes else lesson.y[:, None]
        self._mean = wanted.mean(axis=0)
        wanted = (wanted - self._mean).astype(np.float32)
        kernel = self._kernel(lesson.x)
        kernel.flat[:: len(kernel) + 1] += 1 / params["svm.c"]
        root = linalg.cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)
        self._weights = linalg.cho_solve((root, True), wanted, check_finite=False)
        self._calibration = None
        if lesson.classes:
            inverse, _ = linalg.lapack.strtri(root, lower=True, overwrite_c=True)
            left_out = wanted - self._weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]
            self._calibration = Fitted(LogisticRegression(C=30).fit(left_out, lesson.y), lesson.classes)

    def _kernel(self, x: Array) -> Array:
        x = (x - self._centre) * self._scale
        apart = (-2 * x) @ self._vectors.T
        apart += (x**2).sum(axis=1)[:, None]
        apart += (self._vectors**2).sum(axis=1)
        np.sqrt(apart.clip(0, 400, out=apart), out=apart)  # any farther gives denormal numbers, which are very slow
        kernel = np.exp(-apart)
        kernel *= np.add(apart, 1, out=apart)
        return np.asarray(kernel)

    def predict(self, x: Array) -> Array:
        scores = np.vstack([self._kernel(x[at : at + 1000]) @ self._weights for at in range(0, len(x), 1000)])
        return self._calibration.predict(scores) if self._calibration else scores[:, 0] + self._mean


def fit(lesson: Lesson, params: Settings, pace: Pace) -> Learner:
    return pace.afford(lambda part: Machine(part, params), lesson.head(MOST_ROWS), safe=800, power=2.6)
