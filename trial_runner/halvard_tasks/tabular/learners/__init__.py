"""The kinds of model. Each module has `fit(lesson, params, pace)`, and is imported only when it is first needed."""

from __future__ import annotations

import importlib

from halvard_tasks.tabular.learners.base import Learner, Lesson, Pace, Settings

MODULES = {"lightgbm": "boosting", "extra_trees": "forest", "random_forest": "forest"}


def fit(lesson: Lesson, params: Settings, pace: Pace) -> Learner:
    module = importlib.import_module(f"{__name__}.{MODULES.get(params['model'], params['model'])}")
    learner: Learner = module.fit(lesson, params, pace)
    return learner
