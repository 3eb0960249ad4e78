"""Nearest neighbours."""

from __future__ import annotations

from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from halvard_tasks.tabular.learners.base import Fitted, Learner, Lesson, Pace, Settings

MOST_ROWS = 10_000  # each prediction looks at all of them


def fit(lesson: Lesson, params: Settings, pace: Pace) -> Learner:
    lesson, kind = lesson.head(MOST_ROWS), KNeighborsClassifier if lesson.classes else KNeighborsRegressor
    model = kind(min(params["knn.neighbours"], len(lesson.y)), weights="distance", algorithm="brute")
    return Fitted(model.fit(lesson.x, lesson.y), lesson.classes, doubt=0.02)
