"""Times as people have them give the right periods, season and future, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest

from halvard_tasks.contract import TaskError
from halvard_tasks.forecasting.panel import Panel
from halvard_tasks.forecasting.seasons import candidates, choose

COLUMNS = {"time": "when", "target": "sales"}


def panel(times, values=None, **more):
    table = pd.DataFrame({"when": times, "sales": np.arange(len(times)) if values is None else values, **more})
    return Panel.of(table.sample(frac=1, random_state=0), COLUMNS | ({"series": "shop"} if more else {}))


def dates(frequency, count=130):
    return pd.date_range("1990-01-03", periods=count, freq=frequency)


@pytest.mark.parametrize(
    ("times", "season"),
    [
        *((dates(code), 12) for code in ("MS", "ME", "BME", "BMS", pd.DateOffset(months=1))),
        *((dates(code), 4) for code in ("QS", "QE", "QS-FEB")),
        (dates("MS") + pd.Timedelta(days=14, hours=9), 12),
        (dates("YE"), 1),
        (dates("W-WED"), 52),
        (dates("28D"), 13),
        (dates("56D"), 7),
        (dates("D"), 7),
        (dates("B"), 5),
        (dates(pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu Fri")), 6),
        (dates("h"), 24),
        (dates("15min"), 96),
        (dates("bh", 200), 8),
        (np.arange(130), None),
        (np.arange(1000, 1650, 5), None),
    ],
)
def test_a_frequency_is_found_in_unsorted_rows_with_gaps_and_carried_on(times, season):
    places = np.delete(np.arange(len(times) - 14), [5, 20, 21])
    found = panel(times[places], places)
    expected = np.where(np.isin(np.arange(places[-1] + 1), places), np.arange(places[-1] + 1), np.nan)
    np.testing.assert_array_equal(found.matrix(1000), [expected])
    assert found.calendar.season == season
    future = found.calendar.after(found.ends["time"].to_numpy().repeat(14), np.arange(1, 15))
    np.testing.assert_array_equal(future, np.asarray(times[-14:]))


@pytest.mark.parametrize(
    "times",
    [
        dates("MS", 30).strftime("%Y%m").astype(int),
        dates("MS", 30).strftime("%Y%m%d").astype(int),
        (1990 + np.arange(30) / 12).round(2),
    ],
)
def test_months_as_numbers_have_no_gap_at_new_year(times):
    found = panel(times)
    assert (found.matrix(1000).tolist(), found.calendar.season) == ([list(range(30))], 12)


def test_a_week_that_a_holiday_moved_is_still_a_week():
    found = panel(dates("W-FRI", 30) - pd.to_timedelta(1 * (np.arange(30) % 12 == 3), "D"))
    assert (found.matrix(1000).tolist(), found.calendar.season) == ([list(range(30))], 52)


def test_each_series_ends_at_its_own_last_value():
    found = panel([1, 2, 3, 4, 7, 8, 9], [1, np.nan, 3, 4, 5, 6, np.nan], shop=list("aaaabbb"))
    np.testing.assert_array_equal(found.matrix(1000), [[1, np.nan, 3, 4], [np.nan, np.nan, 5, 6]])
    np.testing.assert_array_equal(found.matrix(2), [[3, 4], [5, 6]])
    assert found.ends["time"].tolist() == [4, 8]


def test_a_forgotten_series_column_is_asked_for():
    table = pd.DataFrame({"when": [1, 2, 1, 2], "sales": 1, "shop": list("aabb")})
    with pytest.raises(TaskError, match=r"series: several rows are for 1\..*one of shop"):
        Panel.of(table, COLUMNS)
    with pytest.raises(TaskError, match="series a has several rows for 1"):
        Panel.of(table.assign(shop="a"), COLUMNS | {"series": "shop"})


@pytest.mark.parametrize(
    ("times", "values", "message"),
    [
        ([1, 2, 3], ["1", "many", "3"], "target: sales .* not many"),
        ([1, 2, 3], [np.nan] * 3, "target: sales has no values"),
        ([1, None, 3], None, "time: when is blank in 1 "),
        (["2020-01-01", "Total"], None, "time: Total is not a date"),
        ([1], None, "none has two values"),
        (dates("SMS"), None, "regular periods"),
        (pd.to_datetime(np.random.default_rng(0).integers(10**7, size=99), unit="s"), None, "regular periods"),
    ],
)
def test_what_cannot_be_forecast_is_refused(times, values, message):
    with pytest.raises(TaskError, match=message):
        panel(times, values).matrix(1000)


@pytest.mark.parametrize("season", [1, 4, 7, 12, 24, 52])
def test_the_season_of_period_numbers_comes_from_the_values(season):
    noise = np.random.default_rng(0).normal(size=(3, 300)).cumsum(1)
    assert choose(noise + 2 * season * np.sin(2 * np.pi * np.arange(300) / season), []) == season


@pytest.mark.parametrize(("weekend", "season"), [(0, 24), (5, 168)])
def test_hours_repeat_by_the_week_if_weekends_differ(weekend, season):
    hours = dates("h", 900)
    found = panel(hours, hours.hour + weekend * (hours.day_of_week > 4) + np.random.default_rng(0).normal(size=900))
    assert choose(found.matrix(1000), candidates(found.calendar)) == season
