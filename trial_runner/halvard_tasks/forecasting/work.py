"""The runs of a forecasting study."""

from __future__ import annotations

import pickle
import time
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
    judged, errors, began = folds(orders.folder), [], time.monotonic()
    for step in range(1, space.FOLDS + 1):
        for fold in judged[step - 1 : step]:  # short series have fewer
            member = Member(trial.params, fold.learnt, orders.task["horizon"], orders.seed + trial.number)
            errors.append(fold.errors(member.forecast(fold.asked)))
        seconds = (time.monotonic() - began) / len(errors)
        result = Result(trial.number, trial.params, np.concatenate(errors, dtype=np.float32) / len(errors), seconds)
        if step == space.FOLDS:
            (trial.directory / RESULT).write_bytes(pickle.dumps(result))
        trial.report(loss=result.loss, step=step)


def finish(orders: Orders) -> Facts:
    files = [folder / RESULT for folder in orders.trials.values()]
    results = sorted((pickle.loads(file.read_bytes()) for file in files if file.exists()), key=lambda each: each.loss)
    if not results:
        raise TaskError("budget: no trial got through all of its folds. Give the search more time.")
    model, history, test = rest(orders.folder)
    weights = blend(results, orders.seconds_left - SAVING)
    chosen = [(results[place], float(weights[place])) for place in np.flatnonzero(weights)]

    def fitted(past: History) -> list[tuple[Member, float]]:
        return [
            (Member(result.params, past, model.horizon, orders.seed + result.number, orders.deadline - SAVING), weight)
            for result, weight in chosen
        ]

    model = replace(model, members=fitted(history))
    scores = {"validation_mase": float(abs(sum(weight * result.errors for result, weight in chosen)).sum())}
    if test:
        members = fitted(test.learnt)
        if orders.seconds_left > SAVING:
            guess = sum(weight * member.forecast(test.asked) for member, weight in members)
            guesses = {"test_mase": guess, "test_mase_naive": simple.naive(test.asked, model.horizon, {})}
            scores |= {name: float(abs(test.errors(guess)).sum()) for name, guess in guesses.items()}
        else:
            print("Time ran out before the test, and may have cut the last training short.")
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
