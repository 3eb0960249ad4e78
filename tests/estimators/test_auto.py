import asyncio
import importlib.util
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import estimator_checks_generator
from threadpoolctl import threadpool_info

import halvard
from halvard import AutoClassifier, AutoRegressor

QUICK: dict[str, Any] = {"trials": 1, "n_jobs": 1, "models": ["linear"], "validation": "holdout"}
SLOW_CHECKS = (
    "check_classifiers_train",
    "check_regressors_train",
    "check_classifiers_classes",
    "check_estimators_dtypes",
)
X = np.random.default_rng(0).normal(size=(80, 3))
SIDE = (X[:, 0] > 0).astype(int)


def checks() -> Iterator[Any]:
    for kind in (AutoClassifier, AutoRegressor):
        for estimator, check in estimator_checks_generator(kind(**QUICK)):
            name = getattr(check, "func", check).__name__
            # The two share all but their targets, so the regressor gets only the checks that are about those.
            if name not in SLOW_CHECKS and (kind is AutoClassifier or "regress" in name or "_y_" in name):
                yield pytest.param(estimator, check, id=f"{kind.__name__}-{name}")


@pytest.mark.parametrize(("estimator", "check"), list(checks()))
def test_it_is_a_scikit_learn_estimator(estimator: Any, check: Any) -> None:
    check(estimator)


@pytest.mark.parametrize("labels", [["NA", "01"], [True, False], [7, "seven"], list(pd.date_range("2024", periods=2))])
def test_labels_come_back_as_they_went_in(labels: list[Any]) -> None:
    y = [labels[side] for side in SIDE]
    model = pickle.loads(pickle.dumps(AutoClassifier(**QUICK).fit(X, y)))
    assert model.predict([[-3, 0, 0], [3, 0, 0]]).tolist() == labels
    assert model.classes_[model.predict_proba([[3, 0, 0]]).argmax()] == labels[1]


@pytest.mark.parametrize("names", [["y", "Y", "group", "a b", "é"], [3, "a", "a", ("b", 1), ""]])
def test_any_columns_under_any_names(names: list[Any]) -> None:
    columns = [
        pd.array([None, *X[1:, 1]], dtype="Float64"),
        pd.Categorical(SIDE * 10),
        pd.date_range("2024-01-01", periods=80, tz="Europe/Oslo"),
        [1, "two", None, 2.5] * 20,
        ["NA", "EU"] * 40,
    ]
    frame = pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis=1).set_axis([9] * 80)
    y = 5 * SIDE + X[:, 1] + np.tile([3, 0], 40)
    model = AutoRegressor(**QUICK, test_fraction=0.2).fit(frame, y, groups=np.arange(80) // 4)
    guess = model.predict(frame)
    assert min(np.corrcoef(guess, part)[0, 1] for part in (SIDE, np.tile([1, 0], 40))) > 0.2
    assert "test_loss" in model.scores_


def test_rows_as_lists_may_mix_numbers_and_words() -> None:
    rows = [[row[1], ["low", "high"][side]] for row, side in zip(X.tolist(), SIDE, strict=True)]
    model = AutoRegressor(**QUICK).fit(rows, X[:, 1] + 4 * SIDE)
    high, low, lower = model.predict([[1, "high"], [1, "low"], [-1, "low"]])
    assert high > low > lower


async def test_it_repeats_in_an_event_loop_and_in_a_thread_and_leaves_the_process_as_it_was() -> None:
    def fitted(seed: int) -> Any:
        return AutoRegressor(**QUICK | {"trials": 3}, random_state=seed).fit(X, X[:, 0] ** 3)

    def settings() -> Any:
        return sys.getswitchinterval(), {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}

    fitted(0)  # which loads every library
    before, first = settings(), fitted(1)
    with ThreadPoolExecutor(1) as thread:
        second = await asyncio.wrap_future(thread.submit(fitted, 1))
    assert first.predict(X).tolist() == second.predict(X).tolist() != fitted(2).predict(X).tolist()
    assert len(first.leaderboard_) == 3
    assert settings() == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"limits": {"model_mb": 1e-6}}, "model_mb"),
        ({"limits": {"size": 1}}, "give a max for any of"),
        ({"models": ["lightgmb"]}, "lightgbm"),
        ({"seconds": 0}, "seconds must be"),
    ],
)
def test_what_cannot_be_done_is_a_value_error(settings: dict[str, Any], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        AutoClassifier(**QUICK | settings).fit(X, SIDE)


def test_without_the_extra_the_import_says_what_to_install(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: name != "lightgbm")
    with pytest.raises(ImportError, match=r"lightgbm.*tabular extra"):
        halvard.AutoRegressor  # noqa: B018


SCRIPT = """
import os, signal, numpy, halvard
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
X = numpy.random.default_rng(0).normal(size=(80, 3))
try:
    halvard.AutoRegressor(seconds=500, n_jobs=1, models=["linear"]).fit(X, X[:, 0])
except KeyboardInterrupt:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        print("no workers")
"""


def test_ctrl_c_ends_the_workers_of_a_script_with_no_main_guard(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "script.py").write_text(SCRIPT)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stdout=subprocess.PIPE, text=True) as script:
        while script.poll() is None and not any(tmp_path.glob("halvard-fit-*/study/records/0.json")):
            time.sleep(0.05)
        script.send_signal(signal.SIGINT)
        assert script.communicate()[0] == "no workers\n"
    assert not any(tmp_path.glob("halvard-*"))
