"""Gradient-boosted trees."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import lightgbm
import numpy as np

from halvard_tasks.tabular.learners.base import Lesson, Pace, Settings, threads
from halvard_tasks.tabular.scores import Array

STRIDE = 4  # trees between looks at the validation loss
MOST_STRIDES = 1000


class Boosted:
    def __init__(self, booster: Any, trees: int, classes: int) -> None:
        self._booster, self._trees, self._classes = booster, trees, classes
        self._text = booster.model_to_string(num_iteration=trees)

    @cached_property
    def _booster(self) -> Any:
        return lightgbm.Booster(model_str=self._text)

    def __getstate__(self) -> dict[str, Any]:
        """Parsing the trees is slow, and is put off until a prediction needs them."""
        return {name: value for name, value in vars(self).items() if name != "_booster"}

    def predict(self, x: Array) -> Array:
        guess = self._booster.predict(x, num_iteration=self._trees, num_threads=threads())
        return np.column_stack([1 - guess, guess]) if self._classes == 2 else np.asarray(guess)


def fit(lesson: Lesson, params: Settings, pace: Pace) -> Boosted:
    settings = _settings(lesson, params)
    train = lightgbm.Dataset(lesson.x, lesson.y, categorical_feature=[*lesson.categories], params=settings)
    booster = lightgbm.Booster(settings, train)
    booster.add_valid(train.create_valid(lesson.valid_x, lesson.valid_y, params=settings), "valid")
    stopper = pace.stopper(patience=round(0.5 / params["lightgbm.rate"]) + 2)
    for _ in range(MOST_STRIDES):
        for _ in range(STRIDE):
            booster.update()
        stopper.improves(booster.eval_valid()[0][2])
        if stopper.done:
            break
    return Boosted(booster.free_dataset(), stopper.best * STRIDE, lesson.classes)


def _settings(lesson: Lesson, params: Settings) -> Settings:
    kind, (rows, columns) = params["lightgbm.trees"], lesson.x.shape
    return {
        "objective": {0: "regression", 2: "binary"}.get(lesson.classes, "multiclass"),
        "num_class": lesson.classes if lesson.classes > 2 else 1,
        "learning_rate": params["lightgbm.rate"],
        "num_leaves": params["lightgbm.leaves"],
        "min_data_in_leaf": min(params["lightgbm.min_rows"], max(1, rows // 8)),
        # Drawing columns once for a tree is quicker, but with few of them it would rule out their interactions.
        "feature_fraction" if columns > 24 else "feature_fraction_bynode": params["lightgbm.columns"],
        "lambda_l2": params["lightgbm.l2"],
        "extra_trees": kind == "extra",
        "linear_tree": kind == "linear",
        "linear_lambda": params["lightgbm.l2"],
        "bagging_fraction": 0.8 if rows > 50 else 1,
        "bagging_freq": 1 if rows < 20_000 else 0,
        "max_bin": 255 if rows > 5000 else 127,
        "min_data_in_bin": 3 if rows > 100 else 1,
        "bin_construct_sample_cnt": 50_000,
        # Left as they are, splits on many categories fit noise, and take the place of better splits.
        "min_data_per_group": 30 if rows < 5000 else 100,
        "max_cat_to_onehot": 8 if rows < 5000 else 4,
        "max_cat_threshold": 8,
        "cat_l2": min(100, 10 + rows / 200),
        "force_col_wise" if columns > 24 else "force_row_wise": True,
        "deterministic": True,
        "num_threads": threads(),
        "seed": lesson.seed,
        "verbosity": -1,
    }
