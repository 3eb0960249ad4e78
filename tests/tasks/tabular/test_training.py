"""Each kind of model and of column, on folds."""

import math
import pickle
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from halvard_tasks.contract import Means
from halvard_tasks.tabular import scores
from halvard_tasks.tabular.evaluation import OutOfTimeError, evaluate
from halvard_tasks.tabular.learners import base
from halvard_tasks.tabular.pipeline import constant
from halvard_tasks.tabular.starters import USUAL, setting
from halvard_tasks.tabular.survey import prepare

ROWS = 300
RNG = np.random.default_rng(0)
X, NOISE, SIDE = RNG.normal(size=ROWS), RNG.normal(size=ROWS), RNG.integers(2, size=ROWS)
MIXED = {"x": np.where(NOISE > 1.8, np.nan, X), "side": np.array(["l", "r"])[SIDE], "z": RNG.normal(size=ROWS)}
SIGNAL = X + SIDE + 0.1 * NOISE
TARGETS = {
    "number": np.exp(SIGNAL / 2),
    "two": SIGNAL > 0.5,
    "rare": ["lone", *np.array(["low", "mid", "high"])[np.digitize(SIGNAL[1:], [0, 1])]],
}


def table(columns, y, validation="holdout", **task):
    task |= {"target": "y", "validation": validation}
    return prepare(pd.DataFrame(columns | {"y": y}), task, Means(None, 1, 1, {}))[0]


def share(table, params):
    """Of the loss that is left with no model. The pipeline must give the same again, once it has been saved."""
    outcome = evaluate(table, params | ({} if table.facts["log_target"] else {"target": "raw"}))
    valid = table.folds[-1].valid
    again = pickle.loads(pickle.dumps(outcome.pipelines[-1])).predict(table.frame.iloc[valid], {})
    assert again == pytest.approx(outcome.guess[-len(valid) :], abs=1e-4)
    truth = table.y[table.judged]
    return outcome.loss / scores.loss(truth, np.repeat(constant(table.y, table.classes), len(truth), axis=0))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("model", USUAL)
def test_each_model_learns(model, target):
    assert share(table(MIXED, TARGETS[target]), setting(model)) < 0.7


def test_a_network_learns():
    pytest.importorskip("torch")
    assert share(table(MIXED, TARGETS["two"]), {"model": "net", "scaling": "quantile", "net.epochs": 7}) < 0.7


def words(side):
    return " ".join([*RNG.choice(["the", "room", "was", "very", "and", "staff", "so"], 8), ["awful", "lovely"][side]])


COLUMNS = {
    "text": [words(side) for side in SIDE],
    "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(90, size=ROWS) * 7 + 5 * SIDE, "D"),
    "series": [np.sin(np.arange(24) * (1 + side) + RNG.random() * 6) for side in SIDE],
    "sequence": ["".join(RNG.choice([*"ACGT"], 30)) + ["ATAT", "GCGC"][side] * 3 for side in SIDE],
    "category": [f"town {2 * RNG.integers(20) + side}" for side in SIDE],
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_each_kind_of_column_is_learned_from(kind):
    found = table({"it": COLUMNS[kind]}, SIDE)
    assert found.kinds == {"it": kind} and share(found, setting("linear", penalty=0.3)) < 0.5


@pytest.mark.parametrize("features", ["nonlinear", "transforms"])
def test_made_features_let_a_line_fit_a_product(features):
    found = table({"a": X, "b": NOISE}, X * NOISE)
    assert share(found, setting("linear", features=features)) < 0.5 < share(found, setting("linear"))


@pytest.mark.parametrize("changes", [{"encoding": "target"}, {"features": "selection"}])
def test_noise_is_not_learned_through_what_looks_at_the_target(changes):
    columns = {f"c{i}": RNG.integers(60, size=ROWS).astype(str) + "th" for i in range(4)} | {"text": COLUMNS["text"]}
    assert 0.95 < share(table(columns, NOISE > 0, "cv"), setting("linear", penalty=30.0, **changes)) < 1.15


def test_stages_are_folds_or_else_shares_of_the_rows():
    heard = {"cv": {}, "holdout": {}}
    for validation, stages in heard.items():
        outcome = evaluate(table(MIXED, SIGNAL, validation), setting("knn", target="raw"), report=stages.__setitem__)
    assert ([*heard["cv"]], [*heard["holdout"]]) == ([1, 2, 3, 4], [1]) and heard["holdout"][1] > outcome.loss


@pytest.mark.parametrize("model", ["lightgbm", "mlp"])
def test_a_model_with_no_time_still_gives_a_result_but_none_is_begun_past_the_deadline(model):
    found = table(MIXED, TARGETS["two"])
    assert evaluate(found, setting(model)).loss < evaluate(found, setting(model), seconds=0).loss < 1
    with pytest.raises(OutOfTimeError):
        evaluate(found, setting(model), deadline=time.monotonic())


@pytest.mark.parametrize(("deadline", "sizes"), [(math.inf, [9000]), (10, [100, 300]), (1e5, [100, 2000, 9000])])
def test_a_fit_that_cannot_be_stopped_gets_the_rows_that_there_is_time_for(monkeypatch, deadline, sizes):
    tried = []
    monkeypatch.setattr(base, "time", SimpleNamespace(monotonic=lambda: sum((rows / 100) ** 2 for rows in tried)))
    lesson = base.Lesson(np.zeros(9000), np.zeros(9000), None, None, 0, {}, 0)
    base.Pace(deadline).afford(lambda part: tried.append(len(part.y)) or part, lesson, safe=100, power=2)
    assert tried == pytest.approx(sizes, abs=1)


def test_a_later_fold_stops_where_the_folds_together_are_best():
    pace = base.Pace()
    for curve in ([3, 1, 2, 3], [3, 2, 2, 1.5]):
        stopper = pace.stopper(patience=1)
        for loss in curve:
            stopper.improves(loss)
    assert stopper.best == 2 and stopper.done
