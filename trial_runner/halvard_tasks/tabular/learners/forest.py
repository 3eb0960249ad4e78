"""Random forests and extremely randomised trees."""

from __future__ import annotations

from sklearn import ensemble

from halvard_tasks.tabular.learners.base import Fitted, Learner, Lesson, Pace, Settings, threads

KINDS = {
    "extra_trees": (ensemble.ExtraTreesRegressor, ensemble.ExtraTreesClassifier),
    "random_forest": (ensemble.RandomForestRegressor, ensemble.RandomForestClassifier),
}
TREES = 64  # in each fold
MOST_LEAVES = 4000  # which bounds the saved model


def fit(lesson: Lesson, params: Settings, pace: Pace) -> Learner:
    def grow(part: Lesson) -> Learner:
        forest = KINDS[params["model"]][bool(part.classes)](
            TREES,
            max_features=params["forest.columns"],
            min_samples_leaf=max(params["forest.min_rows"], len(part.y) * max(1, part.classes // 4) // MOST_LEAVES),
            n_jobs=threads(),
            random_state=part.seed,
        )
        return Fitted(forest.fit(part.x, part.y), part.classes, doubt=0.005)

    return pace.afford(grow, lesson, safe=max(100, 30_000 // lesson.x.shape[1]), power=1.2)
