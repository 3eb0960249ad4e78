"""The runs of a forecasting study."""

from __future__ import annotations

import pickle
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from halvard_tasks import model_file
from halvard_tasks.contract import Facts, Orders, TaskError
from halvard_tasks.forecasting import simple, space
from halvard_tasks.forecasting.blending import Result, blend
from halvard_tasks.forecasting.history import History
from halvard_tasks.forecasting.members import Member, learner
from halvard_tasks.forecasting.survey import folds, rest, survey
from halvard_trial import Trial

__all__ = ["attempt", "finish", "survey"]

RESULT = "result.pickle"
SAVING = 0.5  # seconds


def attempt(orders: Orders, trial: Trial) -> None:
    if trial.params["model"] in space.SHARED:
        learner(trial.params["model"])  # so that its import is not timed
    judged, errors, members, spent = folds(orders.folder), [], [], np.zeros(2)
    for step in range(1, space.FOLDS + 1):
        for fold in judged[step - 1 : step]:  # short series have fewer
            began = time.monotonic()
            members.append(Member(trial.params, fold.learnt, orders.task["horizon"], orders.seed + trial.number))
            fitted = time.monotonic()
            errors.append(fold.errors(members[-1].forecast(fold.asked)))
            spent = np.maximum(spent, [fitted - began, time.monotonic() - fitted])
        pooled = np.concatenate(errors, dtype=np.float32) / len(errors)
        if step == space.FOLDS:
            result = Result(trial.number, trial.params, pooled, pickle.dumps(members[0]), *spent)
            (trial.directory / RESULT).write_bytes(pickle.dumps(result))
        trial.report(loss=abs(pooled).sum(), step=step)


def finish(orders: Orders) -> Facts:
    files = [folder / RESULT for folder in orders.trials.values()]
    results = sorted((pickle.loads(file.read_bytes()) for file in files if file.exists()), key=lambda each: each.loss)
    if not results:
        raise TaskError("budget: no trial got through all of its folds. Give the search more time.")
    model, history, test = rest(orders.folder)
    weights = blend(results, orders.seconds_left - SAVING)
    chosen = sorted(((results[at], float(weights[at])) for at in np.flatnonzero(weights)), key=lambda pair: -pair[1])
    validated = [pickle.loads(result.member) for result, _ in chosen]
    deadline = orders.deadline - SAVING - sum(result.forecasting for result, _ in chosen)

    def refitted(past: History) -> Iterator[tuple[Member, float]]:
        for (result, weight), member in zip(chosen, validated, strict=True):
            in_time = result.library and time.monotonic() + 1.3 * result.fitting < deadline
            yield Member(result.params, past, model.horizon, orders.seed + result.number) if in_time else member, weight

    model = replace(model, members=[*refitted(history)])
    if stale := sum(member in validated and member.params["model"] in space.SHARED for member, _ in model.members):
        print(f"There was no time to refit {stale} of its members, which are as they were in validation.")
    scores = {"validation_mase": float(abs(sum(weight * result.errors for result, weight in chosen)).sum())}
    if test:
        guess = sum(weight * member.forecast(test.asked) for member, weight in [*refitted(test.learnt)])
        guesses = {"test_mase": guess, "test_mase_naive": simple.naive(test.asked, model.horizon, {})}
        scores |= {name: float(abs(test.errors(guess)).sum()) for name, guess in guesses.items()}
    board = [_row(result, float(weight)) for result, weight in zip(results, weights, strict=True)]
    model_file.save(orders.output, model, {"task": "forecasting", "scores": scores, "leaderboard": board})
    shares = {kind: sum(row["weight"] for row in board if row["model"] == kind) for kind in space.MODELS}
    parts = [f"{kind} {shares[kind]:.0%}" for kind in sorted(shares, key=shares.__getitem__)[::-1] if shares[kind]]
    print(f"It blends {len(chosen)} of {len(results)} trials: {', '.join(parts)}.")
    return scores


def _row(result: Result, weight: float) -> dict[str, Any]:
    settings = {name: value for name, value in result.params.items() if name != "model"}
    return {
        "trial": result.number,
        "model": result.params["model"],
        "loss": result.loss,
        "weight": weight,
        "params": settings,
    }
