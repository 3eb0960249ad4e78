import csv
import importlib.util
import io
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner, Result

from halvard.cli import main
from halvard.cli.fit import task_of
from halvard.local import fitting
from halvard.local.fitting import Fit
from halvard_trial import threads
from tests.cli.project import Project

QUICK = ("--trials", "1", "--models", "linear")
FIT = ("fit", "data.csv", "--target", "kind", *QUICK)


def write_table(folder: Path) -> None:
    sizes = np.random.default_rng(0).normal(size=80).round(2)
    frame = pd.DataFrame({"id": range(80), "Size": sizes, "Kind": np.where(sizes > 0, "=big", "NA")})
    (folder / "data.csv").write_text("Parcels\n" + frame.to_csv(index=False, sep=";", decimal=","))


def halvard(*args: object, code: int = 0) -> Result:
    result = CliRunner().invoke(main, [*map(str, args)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


@pytest.fixture(scope="module")
def fitted(tmp_path_factory: pytest.TempPathFactory) -> tuple[Path, str]:
    write_table(folder := tmp_path_factory.mktemp("fit"))
    (folder / "pandas.py").write_text("raise SystemExit('a file of the user was imported')")
    return folder, Project(folder).halvard(*FIT, "--dir", "study").stdout


@pytest.fixture
def here(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    write_table(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_fit_and_its_status_tell_of_the_data_the_scores_and_the_model(fitted: tuple[Path, str]) -> None:
    folder, printed = fitted
    for output in (printed, halvard("status", folder / "study").output):
        assert all(words in output for words in ("identifiers: 'id'", "linear", "test_loss=", "model.halvard"))
    model = folder / "model.halvard"
    assert "linear" in halvard("leaderboard", model).output
    assert json.loads(halvard("leaderboard", model, "-o", "json").output)["scores"]["test_rows"] == 8
    assert next(csv.DictReader(io.StringIO(halvard("leaderboard", model, "-o", "csv").output)))["model"] == "linear"


def test_predictions_are_rows_that_a_spreadsheet_will_not_run(fitted: tuple[Path, str], here: Path) -> None:
    model = fitted[0] / "model.halvard"
    (here / "new.csv").write_text("note,size\na,2.5\nb,-2.5\nc,\n")
    printed = halvard("predict", model, "new.csv").stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert ([row["Kind"] for row in rows[:2]], len(rows)) == (["'=big", "NA"], 3)
    halvard("predict", model, "new.csv", "-o", "out.csv")
    assert (here / "out.csv").read_text() == printed


def test_predict_refuses_what_it_cannot_or_should_not_do(fitted: tuple[Path, str], here: Path) -> None:
    model = fitted[0] / "model.halvard"
    (here / "other.csv").write_text("weight,colour\n1,red\n")
    for args, message in [
        ((model, "other.csv"), "lacks columns that the model needs: 'Size'"),
        ((model,), "give its file"),
        ((model, "absent.csv"), "absent.csv cannot be read"),
        (("data.csv", model), "is not a model"),
        ((model, "data.csv", "-o", "./data.csv"), "would destroy"),
        ((model, "data.csv", "-o", model), "would destroy"),
        ((model, "data.csv", "-o", "out.xlsx"), "out.csv"),
    ]:
        assert message in halvard("predict", *args, code=2).stderr


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["-o", "data.csv"], "data.csv exists and is not a model"),
        (["-o", "data.csv/model"], "cannot be written"),
        (["--dir", "."], "is not an empty folder"),
        (["--seconds", "nan"], "not a finite number"),
        (["--models", "lightgmb"], "--models: lightgmb is not a kind of model"),
        (["--series", "id"], "--series needs --horizon"),
        (["--horizon", "3", "--group", "id"], "--group does not go with --horizon"),
        (["--horizon", "3"], "--time: is required"),
        (
            ["--max-fairness-gap", "0.1"],
            "--max-fairness-gap: needs groups to compare; name their column in --sensitive",
        ),
        (["--related", "data.csv"], "data.csv,key="),
        (["--related", "absent.csv,key=id"], "There is no file absent.csv"),
    ],
)
def test_bad_options_are_refused_before_anything_is_touched(here: Path, more: list[str], message: str) -> None:
    before = (here / "data.csv").read_bytes()
    assert message in halvard(*FIT, *more, code=2).stderr
    assert [path.read_bytes() for path in here.iterdir()] == [before]


def test_without_the_extra_it_says_what_to_install(here: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: name != "pandas")
    assert "needs pandas. Install the tabular extra" in halvard(*FIT, code=2).stderr


def test_an_impossible_limit_gives_no_model_and_a_rerun_reads_the_data_afresh(here: Path) -> None:
    assert "model_mb" in Project(here).halvard(*FIT, "--max-model-mb", "1e-6", code=1).stderr
    assert [path.name for path in here.iterdir()] == ["data.csv"]
    (here / "data.csv").write_text((here / "data.csv").read_text().replace("Kind", "Sort"))
    assert "there is no column 'kind'" in Project(here).halvard(*FIT, code=2).stderr


def test_a_forecast_needs_no_new_rows(here: Path) -> None:
    months = pd.date_range("2020-01-01", periods=40, freq="MS")
    pd.DataFrame({"month": months, "sales": 10 + months.month}).to_csv(here / "data.csv", index=False)
    options = "--target sales --time month --horizon 3 --trials 1 --models naive"
    Project(here).halvard("fit", "data.csv", *options.split())
    rows = list(csv.DictReader(io.StringIO(halvard("predict", "model.halvard").stdout)))
    assert [row["month"] for row in rows] == ["2023-05-01", "2023-06-01", "2023-07-01"]


def test_related_tables_are_spelled_out(here: Path) -> None:
    (here / "a,b.csv").touch()
    _, settings = task_of(
        Path("data.csv"), {"target": "kind", "related": ("a,b.csv,key=k, l,parent=p,parent-key=pk,time=t",)}
    )
    wanted = {"data": str(here / "a,b.csv"), "key": "k, l", "parent": "p", "parentKey": "pk", "time": "t"}
    assert settings["related"] == [wanted]


def test_the_study_gets_the_time_that_is_left_and_the_workers_that_fit(here: Path, monkeypatch: Any) -> None:
    monkeypatch.setattr(time, "monotonic", lambda: 105.0)
    monkeypatch.setattr(threads, "cores", lambda: 8)
    monkeypatch.setattr(fitting, "memory", lambda: 8 << 30)
    request = Fit("tabular", {"data": "data.csv", "target": "kind"}, here / "model", began=100)
    spec = request.study().spec
    assert (spec.budget.duration, spec.parallelism) == (f"{25 - fitting.SECONDS_TO_LEAVE:.1f}s", 8)
    with (here / "data.csv").open("wb") as file:
        file.truncate(700 << 20)
    assert request.study().spec.parallelism == 2


def test_the_command_leaves_pandas_to_its_workers() -> None:
    program = "import sys, halvard.cli.fit, halvard.local.runner; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_replaced_model_is_kept(here: Path) -> None:
    Project(here).halvard(*FIT)
    earlier = (here / "model.halvard").read_bytes()
    assert "model.halvard.previous" in Project(here).halvard(*FIT, "--seed", "1").stdout
    assert (here / "model.halvard.previous").read_bytes() == earlier != (here / "model.halvard").read_bytes()
