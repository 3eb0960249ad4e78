"""Trains a pool of settings on a table with the tabular task's own trainer, and keeps what they predicted and cost."""

import math
import random
import time
from typing import Any

import numpy as np

from benchmarks.portfolio_learning import Record
from benchmarks.portfolio_tables import Table
from halvard_tasks.contract import Means, Params
from halvard_tasks.tabular import space
from halvard_tasks.tabular import starters as usual
from halvard_tasks.tabular.assembly import limited_metrics
from halvard_tasks.tabular.evaluation import evaluate
from halvard_tasks.tabular.scores import errors
from halvard_tasks.tabular.survey import prepare

DRAWS = {"lightgbm": 10, "linear": 3, "svm": 4, "mlp": 1, "extra_trees": 1, "random_forest": 1, "knn": 1}
VARIANTS = [
    usual.setting("linear", features="nonlinear"),
    usual.setting("linear", knots=8, penalty=20.0, encoding="target"),
    usual.setting("linear", knots=3, penalty=0.1, scaling="quantile"),
    usual.setting("svm", focus=1.0, c=1.0, gamma=1.0, encoding="target"),
    usual.setting("svm", focus=0.6, c=20.0, gamma=0.1),
    usual.setting("lightgbm", trees="extra", rate=0.15, leaves=4, min_rows=5, columns=0.8),
    usual.setting("lightgbm", trees="linear", rate=0.12, leaves=2, l2=3.0, encoding="target"),
]
TOO_SLOW = {4, 6, 7, 17}  # draws that would take a quarter of the time
TRIAL_SECONDS = 4


def pool() -> dict[str, list[Params]]:
    """Settings that were written without this evidence, and random ones."""
    rng = random.Random(0)
    drawn = [_draw(model, rng) for model, count in DRAWS.items() for _ in range(count)]
    kept = [setting for index, setting in enumerate(drawn) if index not in TOO_SLOW]
    small, large = usual.starters({"rows": 0}), usual.starters({"rows": math.inf})
    return {"starters": small, "variants": large[:2] + VARIANTS, "random": kept}


def _draw(model: str, rng: random.Random) -> Params:
    own = [parameter for parameter in space.PARAMETERS if parameter["name"] in usual.setting(model)]
    return {parameter["name"]: _value(parameter, rng) for parameter in own} | {"model": model, "features": "none"}


def _value(parameter: dict[str, Any], rng: random.Random) -> Any:
    if "values" in parameter:
        return rng.choice(parameter["values"])
    low, high, share = parameter["min"], parameter["max"], rng.random()
    value = low * (high / low) ** share if parameter["log"] else low + (high - low) * share
    return round(value) if parameter["type"] == "int" else float(f"{value:.2g}")


def record(source: Table, settings: list[Params]) -> Record:
    train, test = source.split()
    task = {"target": source.target, "problem": source.problem, "validation": "cv", "testFraction": 0}
    table, rest = prepare(train, task, Means(None, None, 1, {}))
    print(source.name, *rest.notes, sep="\n  ", flush=True)
    typed, truth = rest.intake(test), test[source.target].to_numpy()
    truth = truth.astype(float) if rest.classes is None else np.searchsorted(rest.classes, truth)
    only = {} if table.facts["log_target"] else {"target": "raw"}
    only |= {} if table.facts["category_columns"] else {"encoding": "plain"}
    valid, tests, costs, encoded = [], [], [], {}
    for setting in settings:
        began = time.process_time()
        outcome = evaluate(table, setting | only, TRIAL_SECONDS)
        seconds = (time.process_time() - began) / len(table.folds)
        valid.append(errors(table.y[table.judged], outcome.guess))
        tests.append([errors(truth, pipeline.predict(typed, encoded)) for pipeline in outcome.pipelines])
        costs.append({"seconds": seconds} | limited_metrics(table, outcome.pipelines, outcome.guess, {"model_mb": 0}))
    lines, folds = np.array(valid, np.float32), np.array(tests, np.float32)
    spent = {name: np.array([each[name] for each in costs]) for name in costs[0]}
    held = lines[:, : len(table.folds[0].valid)]
    return Record(source.name, table.facts, lines, folds.mean(axis=1), held, folds[:, 0], spent)
