"""The PyTorch networks."""

from __future__ import annotations

import math

from halvard_tasks.nets.estimators import NetClassifier, NetRegressor
from halvard_tasks.tabular.learners.base import Fitted, Learner, Lesson, Pace, Settings


def fit(lesson: Lesson, params: Settings, pace: Pace) -> Learner:
    own = {name.removeprefix("net."): value for name, value in params.items() if name.startswith("net.")}
    deadline = pace.deadline if pace.deadline < math.inf else None
    network = (NetClassifier if lesson.classes else NetRegressor)(**own, deadline=deadline, random_state=lesson.seed)
    return Fitted(network.fit(lesson.x, lesson.y), lesson.classes)
