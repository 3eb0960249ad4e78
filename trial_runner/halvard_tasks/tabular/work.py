"""What a tabular study's workers do."""

from __future__ import annotations

import math
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from halvard_tasks import model_file
from halvard_tasks.contract import Facts, Orders, TaskError
from halvard_tasks.tables import read_table
from halvard_tasks.tabular import policy, report, scores, store
from halvard_tasks.tabular.assembly import Assembly, limited_metrics
from halvard_tasks.tabular.evaluation import OutOfTimeError, evaluate
from halvard_tasks.tabular.model import TabularModel
from halvard_tasks.tabular.pipeline import constant
from halvard_tasks.tabular.survey import Rest, prepare
from halvard_trial import Trial

MOST_CANDIDATES = 60
TEST_CHUNK = 2500


def survey(orders: Orders) -> Facts:
    frame = read_table(Path(orders.task["data"]), expected=[orders.task["target"]])
    table, rest = prepare(frame, orders.task, orders.means, orders.seed)
    store.write(orders.folder / store.TABLE, table)
    store.write(orders.folder / store.REST, rest)
    print(report.introduction(table, rest), *rest.notes, sep="\n")
    return table.facts


def attempt(orders: Orders, trial: Trial) -> None:
    table, limits = store.table(orders.folder), orders.means.limits
    cells = len(table.y) * len(table.kinds)
    margin = 0.15 + cells * 2e-8  # to save in; a trial that overruns is killed, and its warm process with it
    try:
        if orders.seconds_left < 3 * margin + cells * 3e-8 and trial.number >= orders.means.parallelism:
            time.sleep(max(0, orders.seconds_left))  # or else the search would fill the time with empty trials
            raise OutOfTimeError
        seconds = (orders.means.seconds or math.inf) * (0.17 if len(table.folds) > 1 else 0.45)
        outcome = evaluate(
            table, trial.params, seconds, orders.deadline - margin, lambda at, loss: trial.report(loss=loss, step=at)
        )
    except OutOfTimeError:  # no failure: in the time there is, this setting does as well as no model at all
        guess = np.repeat(constant(table.y, table.classes), len(table.y), axis=0)
        return trial.report(dict.fromkeys(limits, 0), loss=scores.loss(table.y, guess), step=policy.STAGES)
    metrics = {"loss": outcome.loss} | limited_metrics(table, outcome.pipelines, outcome.guess, limits)
    store.write(trial.directory / store.PIPELINES, outcome.pipelines)
    result = store.Result(trial.directory, trial.number, trial.params, metrics, outcome.seconds, outcome.guess)
    store.write(trial.directory / store.RESULT, result)
    return trial.report(metrics, step=policy.STAGES)


def finish(orders: Orders) -> Facts:
    table, rest, limits = store.table(orders.folder), store.read(orders.folder / store.REST), orders.means.limits
    saved = (directory for directory in orders.trials.values() if (directory / store.RESULT).exists())
    results = [replace(store.read(directory / store.RESULT), directory=directory) for directory in saved]
    results.sort(key=lambda result: result.metrics["loss"])
    candidates = sorted(results, key=lambda r: any(r.metrics.get(name, 0) > most for name, most in limits.items()))
    with model_file.replacing(orders.output):
        if not results:
            raise TaskError("budget: no model could be trained in the time; give it more.")
        rounds = policy.plan(orders.task, table.facts, orders.means).rounds
        ensemble = Assembly(table, rest, candidates[:MOST_CANDIDATES], limits, rounds).build()
    found = ensemble.metrics | _test(ensemble.model, rest, orders)
    model_file.save(orders.output, ensemble.model, report.full(table, rest, ensemble, results, found, limits))
    print(report.summary(table, ensemble, results, found))
    return found


def _test(model: TabularModel, rest: Rest, orders: Orders) -> Facts:
    """The only use of the test rows. They are shuffled, so those that there is time for are a fair sample."""
    guesses, needed = list[scores.Array](), 0.0
    for at in range(0, len(rest.test), TEST_CHUNK):
        if guesses and orders.seconds_left < needed:
            break
        began = time.monotonic()
        guesses.append(model.guess(rest.test.iloc[at : at + TEST_CHUNK]))
        needed = time.monotonic() - began + 0.5
    if not guesses:
        return {}
    guess = np.concatenate(guesses)
    found = scores.scores(truth := rest.test_y[: len(guess)], guess) | {"rows": len(guess)}
    if rest.test_sensitive is not None:
        found["fairness_gap"] = scores.fairness_gap(truth, guess, rest.test_sensitive[: len(guess)])
    return {f"test_{name}": value for name, value in found.items()}
