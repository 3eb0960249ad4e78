"""From a file to a saved model, within its limits."""

import math
import subprocess
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from halvard.cli import main
from halvard_tasks import model_file
from halvard_tasks.contract import Means, Orders, TaskError
from halvard_tasks.tabular import scores, work
from halvard_tasks.tabular.starters import setting

ROWS = 400
RNG = np.random.default_rng(0)
SEX, SKILL = RNG.integers(2, size=ROWS), RNG.normal(size=ROWS)
PEOPLE = pd.DataFrame(
    {
        "skill": SKILL,
        "height": 3 * SEX + RNG.normal(size=ROWS),
        "town": RNG.choice(["Ayr", "Bath", "Cork"], ROWS),
        "sex": np.array(["f", "m"])[SEX],
        "hired": np.where(SKILL + 2 * SEX + 0.3 * RNG.normal(size=ROWS) > 1, "yes", "no"),
    }
)
SETTINGS = [setting("linear"), setting("svm"), setting("lightgbm", rate=0.3), setting("linear") | {"proxies": 0.2}]


def search(folder, limits, settings=SETTINGS, table=PEOPLE, **task):
    """A study's survey and trials, in this process."""
    table.to_csv(data := folder / "data.csv", index=False)
    task |= {"data": str(data), "target": "hired"}
    orders = Orders(task, Means(None, 4, 1, limits), 0, folder, folder / "model", math.inf, {})
    work.survey(orders)
    for number, params in enumerate(settings):
        attempt(orders, number, params)
    return orders


def attempt(orders, number, params):
    reports, directory = [], orders.trials.setdefault(number, orders.folder / str(number))
    report = lambda metrics=(), **more: reports.append(dict(metrics, **more))  # noqa: E731
    work.attempt(orders, SimpleNamespace(params=params, number=number, directory=directory, report=report))
    return reports


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    return search(tmp_path_factory.mktemp("people"), {"model_mb": 99}, sensitive="sex")


def finish(orders, **limits):
    return work.finish(replace(orders, means=replace(orders.means, limits=limits)))


def test_the_saved_model_predicts_raw_rows_and_its_report_adds_up(searched):
    found, model, report = finish(searched), model_file.load(searched.output), model_file.report(searched.output)
    new = pd.DataFrame({"town": ["Deal", None], "height": [np.nan, 0], "Skill": [3, -3], "other": 1})
    assert list(model.predict(new)) == ["yes", "no"] and model.predict_proba(new[:0]).shape == (0, 2)
    assert list(model.answer(searched.folder / "data.csv")) == ["hired", "p(no)", "p(yes)"]
    with pytest.raises(TaskError, match="skill"):
        model.predict(new.drop(columns="Skill"))
    assert sum(member["weight"] for member in report["members"]) == pytest.approx(1)
    assert len(report["leaderboard"]) == 4 and found["test_rows"] == 40 and found["test_accuracy"] > 0.8


def test_the_whole_model_keeps_to_a_size(searched):
    most = finish(searched, model_mb=99)["model_mb"] / 4
    assert finish(searched, model_mb=most)["model_mb"] <= most
    assert searched.output.stat().st_size < most * 1e6 + 4000  # and its report


def test_leaving_out_proxies_closes_the_gap(searched):
    assert finish(searched)["fairness_gap"] > 0.5 and finish(searched, fairness_gap=0.2)["fairness_gap"] <= 0.2
    assert scores.fairness_gap(SEX, model_file.load(searched.output).predict_proba(PEOPLE), SEX) < 0.25


@pytest.mark.parametrize("limit", ["model_mb", "inference_ms", "energy_j"])
def test_an_impossible_limit_says_so_and_leaves_no_model(searched, limit):
    finish(searched)
    with pytest.raises(TaskError, match=f"no model keeps to the limits.*{limit}.*model.previous"):
        finish(searched, **{limit: -1})
    assert not searched.output.exists()


def test_a_trial_that_has_no_time_does_not_fail_and_is_no_member(searched):
    late = replace(searched, deadline=time.monotonic(), trials={})
    [report] = attempt(late, 9, setting("svm"))
    assert report["loss"] == pytest.approx(math.log(2), abs=0.01) and "model_mb" in report
    with pytest.raises(TaskError, match="no model could be trained in the time"):
        work.finish(late)


def test_a_model_carries_its_related_tables_and_takes_newer_ones(tmp_path):
    exams = pd.DataFrame({"person": np.arange(ROWS).repeat(2), "mark": SKILL.repeat(2)})
    exams.to_csv(tmp_path / "exams.csv", index=False)
    people = pd.DataFrame({"person": range(ROWS), "hired": np.where(SKILL > 0, "yes", "no")})
    related = [{"data": str(tmp_path / "exams.csv"), "key": "person"}]
    work.finish(orders := search(tmp_path, {}, SETTINGS[:1], people, related=related))
    (tmp_path / "exams.csv").unlink()
    model = model_file.load(orders.output)
    assert (model.predict(people) == people["hired"]).mean() > 0.95
    assert (model.predict(people, {"exams": exams.assign(mark=-exams["mark"])}) == people["hired"]).mean() < 0.05


def test_a_real_study_saves_a_model_for_a_fresh_process_and_then_refuses_a_limit(tmp_path):
    PEOPLE.to_csv(data := tmp_path / "data.csv", index=False)
    saved = tmp_path / "model"
    fit = ["fit", str(data), "--target=hired", "--models=linear", "--trials=5", "--jobs=1", f"--output={saved}"]
    assert CliRunner().invoke(main, fit).exit_code == 0
    answer = subprocess.check_output([sys.executable, "-m", "halvard", "predict", saved, data], text=True)
    assert np.mean([line.split(",")[0] for line in answer.splitlines()[1:]] == PEOPLE["hired"]) > 0.9
    refused = CliRunner().invoke(main, [*fit, "--max-model-mb=0.00001"])
    assert refused.exit_code and "no model keeps to the limits" in refused.output and not saved.exists()
