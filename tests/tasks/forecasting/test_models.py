"""Each kind of model learns what it should, on any scale, and from the past alone."""

import numpy as np
import pytest

from halvard_tasks.forecasting import space, validation
from halvard_tasks.forecasting.blending import Result, blend
from halvard_tasks.forecasting.history import History
from halvard_tasks.forecasting.members import Member

SEASON, HORIZON = 4, 4
SMALL = {"net.width": 16, "net.depth": 1, "net.steps": 60, "net.rate": 0.02, "lightgbm.trees": 30, "lightgbm.rate": 0.2}


def series(count=8, length=64, noise=0.3):
    random, times = np.random.default_rng(0), np.arange(length)
    shapes = 50 + 0.5 * times + 6 * np.sin(times * np.pi / 2 + random.uniform(0, 6, (count, 1)))
    return (shapes + random.normal(0, noise, shapes.shape)) * np.logspace(-4, 9, count)[:, None]


def forecast(model, learnt, asked=None, **changes):
    return Member(space.usual(model) | SMALL | changes, learnt, HORIZON, seed=0).forecast(asked or learnt)


@pytest.mark.parametrize("model", space.MODELS[1:])
def test_it_beats_seasonal_naive_on_trending_series_of_any_scale_and_length(model):
    values = series()
    values[0, :30] = values[1, 40:43] = np.nan
    values[2] *= -1
    fold = validation.Fold.at(values, SEASON, HORIZON, [HORIZON], 8)
    naive, found = (abs(fold.errors(forecast(kind, fold.learnt))).sum() for kind in ("naive", model))
    assert naive == pytest.approx(1, abs=0.1)
    assert found < 0.6


@pytest.mark.parametrize("model", space.MODELS)
def test_values_after_an_origin_change_no_forecast_from_it(model):
    values, altered = series(3), series(3)
    values[0, -12:-6] = np.nan  # a gap across an origin must not be bridged from its far side
    altered[:, -8:] = np.nan_to_num(values[:, -8:]) * -100 + 7
    altered[:, :-8] = values[:, :-8]
    folds = [validation.Fold.at(each, SEASON, HORIZON, [8, 12], 8) for each in (values, altered)]
    (first, second) = (forecast(model, fold.learnt, fold.asked, **{"net.steps": 3})[:3] for fold in folds)
    np.testing.assert_array_equal(first, second)
    np.testing.assert_array_equal(*(fold.asked.scale[:3] for fold in folds))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("model", ["naive", "theta", "ets", "ar", "lightgbm", "mlp"])
def test_awkward_series_get_sane_forecasts(model):
    values = np.full((6, 24), np.nan)
    values[0], values[1], values[2, -1], values[3, -2:] = 7, 0, 5, [1, 3]
    values[4], values[5] = np.linspace(46, 0, 24), np.linspace(45, -1, 24)
    found = forecast(model, History(values, SEASON))
    np.testing.assert_array_equal(found[:4], np.repeat([[7], [0], [5], [3]], HORIZON, 1))
    assert found[4].min() >= 0
    assert found[5].min() < 0


@pytest.mark.parametrize("model", ["ets", "theta"])
def test_each_series_gets_its_own_kind_of_season(model):
    level, swing = 10 + np.arange(44.0), np.tile([1, -1, 0.5, -0.5], 11)
    values = np.array([level + 5 * swing, level * (1 + 0.4 * swing)])
    found = forecast(model, History(values[:, :-4], SEASON), **{"theta.drift": 1})
    np.testing.assert_allclose(found, values[:, -4:], rtol=0.02)


def test_a_gap_is_filled_along_the_season():
    whole = series(1, noise=0)
    holed = np.where(np.isin(np.arange(64), [20, 21, 22]), np.nan, whole)
    np.testing.assert_allclose(History(holed, SEASON).filled, whole, rtol=0.005)


def test_the_loss_is_the_mean_mase_over_the_values_that_are_known():
    values = np.array([[1, 2, 3, 6, 5, 9], [10, 30, 20, 40, np.nan, 70]])
    fold = validation.Fold.at(values, 2, 2, [2], 2)
    assert abs(fold.errors(forecast("naive", fold.learnt)[:, :2])).sum() == pytest.approx((2.5 / 3 + 30 / 10) / 2)


@pytest.mark.parametrize(("count", "length"), [(1, 200), (3, 40), (50, 16)])
def test_the_search_never_sees_the_test(count, length):
    folds, test = validation.split(np.tile(np.arange(length, dtype=float), (count, 1)), SEASON, HORIZON, 10**6, 0)
    assert (test.truth == np.arange(length - HORIZON, length)).all()
    assert max(fold.truth.max() for fold in folds) == length - HORIZON - 1
    assert all(fold.learnt.most.max() < fold.truth.min() for fold in folds)


def test_opposite_errors_cancel_in_a_blend_if_there_is_time_to_test_both():
    errors = {"ets": 1.0, "ar": -1.0, "naive": 9.0}
    results = [Result(0, {"model": model}, np.full(5, error), b"", 0, 1) for model, error in errors.items()]
    assert blend(results, seconds=99).tolist() == [0.5, 0.5, 0]
    assert blend(results, seconds=1.5).tolist() == blend(results, seconds=0).tolist() == [1, 0, 0]
