"""One setting on one prepared table, stage by stage: a fold at a time, or on a share of the rows and then on all."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from halvard_tasks.tabular.learners.base import Pace, Settings
from halvard_tasks.tabular.pipeline import Pipeline
from halvard_tasks.tabular.policy import STAGES
from halvard_tasks.tabular.scores import Array, loss
from halvard_tasks.tabular.survey import Table

FIRST_SHARE = 1 / 12  # of a holdout's rows, and of its time
LEARNING_SHARE = 0.75  # of a fold's time; the rest is for predicting
CELLS_A_SECOND = 1_500_000  # with more, a model is better for more passes over fewer rows


class OutOfTimeError(Exception):
    """The next fold would not end before the deadline, and was not begun."""


@dataclass(frozen=True)
class Outcome:
    loss: float
    guess: Array  # for `table.judged`
    pipelines: list[Pipeline]
    seconds: float


def evaluate(
    table: Table,
    params: Settings,
    seconds: float = math.inf,
    deadline: float = math.inf,
    report: Callable[[int, float], object] = lambda stage, loss: None,
) -> Outcome:
    """It trains less so as to take about `seconds`. `report` hears of each stage but the last."""
    began, pace, count = time.monotonic(), Pace(), len(table.folds)
    end, truth = min(began + seconds, deadline), table.y[table.judged]
    if count == 1:
        rows = max(50, int(len(table.folds[0].train) * FIRST_SHARE))
        report(1, loss(truth, _fit(table, 0, params, Pace(), (end - began) * FIRST_SHARE, rows)[1]))
    pipelines, guesses, took = [], [], time.monotonic() - began
    for fold in range(count):
        if (now := time.monotonic()) + 0.8 * took > deadline:
            raise OutOfTimeError
        pipeline, guess = _fit(table, fold, params, pace, (end - now) / (count - fold), len(table.y))
        pipelines.append(pipeline)
        guesses.append(guess)
        took, so_far = time.monotonic() - now, np.concatenate(guesses)
        if fold * STAGES // count < (stage := (fold + 1) * STAGES // count) < STAGES:
            report(stage, loss(truth[: len(so_far)], so_far))
    kept = pipelines[-1:] if table.timed else pipelines  # the earlier ones have seen less of the past
    return Outcome(loss(truth, so_far), so_far, kept, time.monotonic() - began)


def _fit(table: Table, fold: int, params: Settings, pace: Pace, seconds: float, rows: int) -> tuple[Pipeline, Array]:
    pipeline, pace.deadline = Pipeline(), time.monotonic() + LEARNING_SHARE * seconds
    width = len(table.kinds) * (table.classes if table.classes > 2 else 1)
    rows = int(min(rows, max(2000, seconds * CELLS_A_SECOND / width)))
    return pipeline, pipeline.fit(table, fold, params, pace, rows)
