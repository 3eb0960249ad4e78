"""From a file to a saved forecaster, and its answers."""

import io
import math
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from halvard.cli import main
from halvard_tasks import model_file
from halvard_tasks.contract import Means, Orders, TaskError
from halvard_tasks.forecasting import space, work

MONTHS = pd.date_range("2015-01", periods=78, freq="ME")
WAVE = 100 + np.arange(78) + 20 * np.sin(np.arange(78) * np.pi / 6)
SHOPS = pd.concat(
    pd.DataFrame({"Shop": shop, "Month": MONTHS, "Sales": WAVE * size}) for shop, size in (("a", 1), ("b", -1000))
)
TASK = {"target": "sales", "time": "month", "series": "shop", "horizon": 6}


def written(table, path):
    table.to_csv(path, index=False)
    return path


def fit(table, folder, deadline=math.inf, **task):
    """A study's runs, in this process."""
    task = {"data": str(written(table, folder / "data.csv")), "models": ["naive", "theta", "ets"]} | task
    orders = Orders(task, Means(None, 3, 1, {}), 0, folder, folder / "model", deadline, {})
    for number, params in enumerate(space.guide(task, work.survey(orders), orders.means).first):
        (directory := orders.trials.setdefault(number, folder / str(number))).mkdir()
        work.attempt(orders, SimpleNamespace(params=params, number=number, directory=directory, report=dict))
    return work.finish(orders), model_file.load(orders.output)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return fit(SHOPS.drop(range(66, 78)), tmp_path_factory.mktemp("shops"), **TASK)[1]


def test_the_command_line_fits_and_forecasts(tmp_path):
    data, saved = written(SHOPS.drop(range(72, 78)).sample(frac=1, random_state=0), tmp_path / "a.csv"), tmp_path / "m"
    options = [f"--{name}={value}" for name, value in TASK.items()]
    fitted = CliRunner().invoke(
        main, ["fit", str(data), *options, "--models=naive,ets", "--trials=3", "--jobs=1", f"--output={saved}"]
    )
    assert fitted.exit_code == 0, fitted.output
    scores = model_file.report(saved)["scores"]
    assert scores["test_mase"] < 0.1 < scores["test_mase_naive"]
    answer = pd.read_csv(io.StringIO(CliRunner().invoke(main, ["predict", str(saved)]).stdout), parse_dates=["Month"])
    expected = SHOPS.drop(range(72)).rename(columns={"Sales": "forecast"}).reset_index(drop=True)
    pd.testing.assert_frame_equal(answer, expected, rtol=0.01)


@pytest.mark.parametrize("first", [0, 60, 66])
def test_newer_history_may_be_whole_or_only_the_latest_rows(model, tmp_path, first):
    answer = model.answer(written(SHOPS.iloc[first:72], tmp_path / "new.csv"))
    assert (answer["Shop"].tolist(), answer["Month"].tolist()) == (["a"] * 6, list(MONTHS[72:]))
    np.testing.assert_allclose(answer["forecast"], WAVE[72:], rtol=0.01)


def test_a_new_series_and_one_that_does_not_join_its_past_stand_alone(model, tmp_path):
    newer = pd.DataFrame({"shop": ["a", "new"], "month": MONTHS[-1], "sales": [3, 4]})
    assert model.answer(written(newer, tmp_path / "new.csv"))["forecast"].tolist() == [3] * 6 + [4] * 6


@pytest.mark.parametrize(
    ("newer", "message"),
    [
        (SHOPS.drop(columns="Shop"), "series: there is no column"),
        (SHOPS.iloc[:9].assign(Month=pd.date_range("2021-01-01", periods=9)), "does not fit a value every month"),
        (SHOPS.iloc[:78:3], "further apart"),
        (SHOPS.iloc[:9].assign(Month=range(9)), "fitted on times such as 2015-01-31"),
    ],
)
def test_newer_history_of_another_shape_is_refused(model, tmp_path, newer, message):
    with pytest.raises(TaskError, match=message):
        model.answer(written(newer, tmp_path / "new.csv"))


@pytest.mark.parametrize("length", [2, 3, 9])
def test_a_short_series_is_forecast_without_a_test(tmp_path, capsys, length):
    scores, model = fit(pd.DataFrame({"t": range(length), "y": 0.1}), tmp_path, time="t", target="y", horizon=12)
    assert model.answer(None).to_dict("list") == {"t": list(range(length, length + 12)), "forecast": [0.1] * 12}
    assert list(scores) == ["validation_mase"]
    assert "no test score" in capsys.readouterr().out


@pytest.mark.parametrize(("seconds", "torch", "nets"), [(10, 1, 0), (60, 1, 2), (600, 1, 5), (600, 0, 0)])
def test_networks_are_tried_only_with_torch_and_time(seconds, torch, nets):
    guidance = space.guide({}, {"rows": 9000, "torch": torch}, Means(seconds, None, 1, {}))
    assert len({*guidance.only["model"]} & {*space.NETS}) == nets


def test_a_shared_model_is_refitted_on_the_whole_history_unless_time_is_up(tmp_path_factory, capsys):
    # Flat until the test, so only a model that has been refitted can know of a rise.
    table = pd.DataFrame({"t": range(40), "y": np.maximum(np.arange(40) - 29, 0)})
    task = {"time": "t", "target": "y", "horizon": 10, "models": ["lightgbm"]}
    for deadline, is_refitted in ((math.inf, True), (0, False)):
        scores, model = fit(table, tmp_path_factory.mktemp("refit"), deadline, **task)
        assert (model.answer(None)["forecast"].nunique() > 1) == is_refitted
        assert ("no time to refit" in capsys.readouterr().out) != is_refitted
        assert scores["test_mase"] == pytest.approx(scores["test_mase_naive"])
