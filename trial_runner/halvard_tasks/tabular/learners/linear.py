"""Ridge and logistic regression, on splines that let each number's effect bend."""

from __future__ import annotations

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from halvard_tasks.tabular.learners.base import Fitted, Learner, Lesson, Pace, Settings
from halvard_tasks.tabular.scores import Array

MOST_BENDS = 400
MOST_CELLS = 20_000_000


class Linear:
    """The splines are hinges, so that the penalty falls on changes of slope and favours a straight line."""

    def __init__(self, lesson: Lesson, params: Settings) -> None:
        pieces, head = params["linear.knots"], lesson.x[:5000]
        knots = np.quantile(head, np.arange(1, pieces) / pieces, axis=0, method="lower")
        inner = (knots > head.min(axis=0)) & (knots < head.max(axis=0))
        bends = sorted({(column, knots[row, column]) for row, column in np.argwhere(inner)})[:MOST_BENDS]
        self._columns, self._knots = [column for column, _ in bends], np.array([k for _, k in bends], np.float32)
        lesson, penalty = lesson.head(MOST_CELLS // (head.shape[1] + len(bends))), params["linear.penalty"]
        model = LogisticRegression(C=1 / penalty, max_iter=150) if lesson.classes else Ridge(penalty)
        self._model = Fitted(model.fit(self._bent(lesson.x), lesson.y), lesson.classes)

    def _bent(self, x: Array) -> Array:
        outward = np.where(self._knots < 0, np.float32(-1), np.float32(1))  # so that few rows are past each hinge
        return np.hstack([x, np.maximum(0, (x[:, self._columns] - self._knots) * outward)])

    def predict(self, x: Array) -> Array:
        return self._model.predict(self._bent(x))


def fit(lesson: Lesson, params: Settings, pace: Pace) -> Learner:
    safe = max(500, 200_000 // (lesson.x.shape[1] * max(1, lesson.classes)))
    return pace.afford(lambda part: Linear(part, params), lesson, safe, power=1.1)
