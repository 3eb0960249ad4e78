"""The results that a search reports: its best trial, and its front."""

import numpy as np

from halvard.api.results import MOST_ON_FRONT
from halvard.api.study import Best
from halvard.search import pareto
from halvard.search.history import History
from halvard.search.schedulers.base import Scheduler


def best(history: History, scheduler: Scheduler) -> Best | None:
    if found := next((_result(history, number) for number in history.finished), None):
        found.schedule = scheduler.schedule(history.records[found.trial])
    return found


def front(history: History) -> list[Best]:
    numbers = np.array(list(history.finished))
    if not len(numbers):
        return []
    losses = np.array([history.goals.losses(history.records[number].metrics) for number in numbers])
    lines = pareto.front(losses)
    kept = np.sort(lines[pareto.spread(losses[lines], MOST_ON_FRONT)])
    return [_result(history, number) for number in numbers[kept]]


def _result(history: History, number: int) -> Best:
    trial = history.records[number]
    score = trial.metrics[history.goals.first.metric]
    return Best(trial=trial.number, params=trial.params, metrics=trial.metrics, score=score)
