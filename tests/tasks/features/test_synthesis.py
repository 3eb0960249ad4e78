import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard_tasks.contract import TaskError
from halvard_tasks.features import stacking
from halvard_tasks.features.synthesis import FeatureSynthesis, RelatedTable

NAN = float("nan")


def shop(seed, rows=30):
    """Few keys and few times, so that ties, gaps and strays are common."""
    rng = np.random.default_rng(seed)

    def some(most, n=rows):
        return np.where(rng.random(n) < 0.1, NAN, rng.integers(0, most, n))

    def table(**keys):
        x = np.where(rng.random(rows) < 0.05, np.inf, some(50))
        return pd.DataFrame({**keys, "t": some(10), "x": x, "kind": rng.choice(["a", "b", "c", None], rows)})

    main = pd.DataFrame({"user": some(5, 12), "store": some(4, 12), "t": some(11, 12)})
    return main, [
        RelatedTable("orders", table(user=some(4), order=some(20)), "user", time="t"),
        RelatedTable("returns", table(order=some(20)), "order", "orders", time="t"),
        RelatedTable("items", table(order=some(20))[["order", "x"]], "order", "orders"),
        RelatedTable("stores", pd.DataFrame({"id": range(3), "town": [0, 1, 1], "x": [5, 6, 8]}), "id", None, "store"),
        RelatedTable("fairs", table(town=some(2)), "town", "stores", time="t"),
    ]


def summaries(path, rows, cutoff):
    rows = sorted(rows, key=lambda row: row["t"])
    known = [row for row in rows if np.isfinite(row["x"])]
    xs, ts = [row["x"] for row in known], [row["t"] for row in known]
    kinds = [row["kind"] for row in rows if isinstance(row["kind"], str)]
    recent = [row["x"] for row in rows[-5:] if np.isfinite(row["x"])]
    of_x = {"MEAN": np.mean, "MIN": min, "MAX": max, "LAST": lambda xs: xs[-1]}
    return {
        f"COUNT({path})": len(rows),
        f"TIME_SINCE_LAST({path})": cutoff - rows[-1]["t"] if rows else NAN,
        f"TIME_SINCE_FIRST({path})": cutoff - rows[0]["t"] if rows else NAN,
        f"SUM({path}.x)": sum(xs),
        **{f"{name}({path}.x)": f(xs) if xs else NAN for name, f in of_x.items()},
        f"STD({path}.x)": np.std(xs, ddof=1) if len(xs) > 1 else NAN,
        f"RECENT({path}.x)": np.mean(recent) if recent else NAN,
        f"TREND({path}.x)": np.polyfit(ts, xs, 1)[0] if len(set(ts)) > 1 else NAN,
        f"DISTINCT({path}.kind)": len(set(kinds)),
        f"LAST({path}.kind)": kinds[-1] if kinds else NAN,
        f"MODE({path}.kind)": max(reversed(kinds), key=Counter(kinds).get, default=NAN),
    }


def reference(row, tables):
    """The features of one main row, by plain filtering."""
    orders = [o for o in tables["orders"] if o["user"] == row["user"] and o["t"] < row["t"]]
    returns = [
        {**r, "t": max(r["t"], min(placed))}
        for r in tables["returns"]
        if r["t"] < row["t"] and (placed := [o["t"] for o in orders if o["order"] == r["order"]])
    ]
    totals = [sum(i["x"] for i in tables["items"] if i["order"] == o["order"] and np.isfinite(i["x"])) for o in orders]
    store = next((s for s in tables["stores"] if s["id"] == row["store"]), {"town": NAN, "x": NAN})
    fairs = [f for f in tables["fairs"] if f["town"] == store["town"] and f["t"] < row["t"]]
    return {
        **summaries("orders", orders, row["t"]),
        **summaries("orders.returns", returns, row["t"]),
        **summaries("stores.fairs", fairs, row["t"]),
        "MAX(orders.SUM(items.x))": max(totals, default=NAN),
        "stores.x": store["x"],
    }


@pytest.fixture(scope="module")
def fitted():
    """Fitted on enough rows that no feature is dropped as a repeat, and cut down to those that have a reference."""
    main, tables = pd.concat([shop(seed)[0] for seed in range(10)]), shop(0, rows=90)[1]
    synthesis = FeatureSynthesis(tables, "t", max_features=1000).fit(main)
    names = reference({"user": 0, "store": 0, "t": 0}, {table.name: [] for table in tables})
    synthesis.dtypes_ = {name: synthesis.dtypes_[name] for name in names}
    return pickle.loads(pickle.dumps(synthesis))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), rows=st.integers(0, 40))
def test_features_equal_a_plain_reference(fitted, seed, rows):
    main, tables = shop(seed, rows)
    records = {table.name: table.frame.to_dict("records") for table in tables}
    expected = pd.DataFrame([reference(row, records) for row in main.to_dict("records")])
    found = fitted.transform(main, tables)
    for name in expected:
        tolerance = {} if "kind" in name else {"rel": 1e-5, "abs": 1e-6}
        assert found[name].tolist() == pytest.approx(expected[name].tolist(), nan_ok=True, **tolerance), name


@settings(max_examples=4, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), cutoff=st.integers(4, 8))
def test_rows_from_the_cutoff_on_change_no_feature_nor_which_are_chosen(seed, cutoff):
    (main, tables), others = shop(seed), shop(seed + 1)[1]
    main["t"] = main["t"].clip(upper=cutoff)

    def with_another_future(table, other):
        future = other.frame.assign(t=other.frame["t"] + cutoff, x=1e30, kind="new")
        return replace(table, frame=pd.concat([future, table.frame[table.frame["t"] < cutoff]]))

    changed = [with_another_future(a, b) if a.time else a for a, b in zip(tables, others, strict=True)]
    before, after = (FeatureSynthesis(each, "t").fit_transform(main) for each in (tables, changed))
    assert before.shape[1] > 30
    pd.testing.assert_frame_equal(before, after, check_exact=True)


def visits(main=None, cutoff="t", time="t", key="k", parent=None, **columns):
    main = pd.DataFrame({"k": [1, 2, 3], "t": [5, 5, 5]} | (main or {}))
    frame = pd.DataFrame({"k": [1, 1, 2], "t": [1, 2, 3], "x": [1.0, 3.0, 7.0]} | columns)
    return FeatureSynthesis([RelatedTable("visits", frame, key, parent, time=time)], cutoff), main


def features(**changes):
    synthesis, main = visits(**changes)
    return synthesis.fit_transform(main)


def test_the_deviation_of_large_values_is_accurate():
    assert features(x=[1e15 + 1, 1e15 + 4, 0])["STD(visits.x)"][0] == pytest.approx(4.5**0.5)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([1, 2, 3], ["001", "1", "2.0"]),
        (pd.Categorical(["1", "2", None]), [1.0, 1.0, 2.0]),
        ([2**60, 2**60 + 1, 2**60 + 2], [str(2**60), str(2**60), str(2**60 + 1)]),
        (["07", "7", "x"], pd.Categorical(["07", "07", "7"])),
    ],
)
def test_keys_match_across_types(ours, theirs):
    assert features(main={"k": ours}, k=theirs)["COUNT(visits)"].tolist() == [2, 1, 0]


def test_durations_are_days_and_lists_are_passed_over():
    found = features(x=pd.to_timedelta([24, 48, None], "h"), tags=[np.ones(2), None, np.ones(1)])
    assert found["MEAN(visits.x)"][0] == 1.5
    assert not found.filter(like="tags").shape[1]


def test_times_are_compared_across_zones():
    cutoffs = pd.to_datetime(["2024-01-01 12:00"] * 3).tz_localize("Europe/Oslo")
    found = features(main={"t": cutoffs}, t=["2024-01-01T05:00Z", "2024-01-01T11:00Z", None])
    assert found["COUNT(visits)"].tolist() == [1, 0, 0]
    assert found["TIME_SINCE_LAST(visits)"][0] == 0.25


def test_windows_count_recent_days_and_doubtful_times_are_noted():
    synthesis, main = visits({"t": ["2024-03-01 09:00"] * 3}, t=["2024-01-01", "2024-02-29", None], k=[1, 1, 1])
    assert synthesis.fit_transform(main)["COUNT_7D(visits)"].tolist() == [1, 0, 0]
    assert "no time in 1 of" in synthesis.notes_[0] and "no hours" in synthesis.notes_[1]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cutoff": None}, "needs a cutoff"),
        ({"time": None}, "several rows for a key and no time"),
        ({"key": "id"}, "no column 'id'"),
        ({"parent": "visits"}, "no chain of parents"),
        ({"k": ["a", "b", "c"]}, "no 'k' of visits"),
        ({"t": ["soon", "", "x"]}, "does not hold times"),
        ({"t": ["2024-01-01"] * 3}, "the cutoffs are numbers"),
        ({"t": ["2024-01-01"] * 3, "main": {"t": ["2024-01-01T00:00Z"] * 3}}, "without a time zone"),
    ],
)
def test_what_could_leak_or_mislead_is_refused(changes, message):
    with pytest.raises(TaskError, match=message):
        features(**changes)


def test_a_lookup_gives_columns_and_ages_and_must_stay_a_lookup():
    born = pd.to_datetime(["2024-01-01", "2024-01-08", "2020-05-05"])
    synthesis, main = visits({"t": ["2024-01-11"] * 3}, time=None, k=[1, 2, 9], t=born, x=["a", "b", "c"])
    found = synthesis.fit_transform(main)
    assert found["TIME_SINCE(visits.t)"].tolist()[:2] == [10, 3]
    assert "taken as known" in synthesis.notes_[0]
    assert synthesis.transform(main.assign(k=[9, 2, 1]))["visits.x"].tolist()[1:] == ["b", "a"]
    table = synthesis.tables[0]
    with pytest.raises(TaskError, match="now has several"):
        synthesis.transform(main, [replace(table, frame=table.frame.assign(k=1))])


def test_width_and_joins_are_bounded(monkeypatch):
    monkeypatch.setattr(stacking, "MOST_JOINED_ROWS", -60)
    main, tables = shop(0)
    synthesis = FeatureSynthesis(tables, "t", max_features=10).fit(main)
    names = synthesis.get_feature_names_out().tolist()
    assert len(names) == 8 and "COUNT(stores.fairs)" in names
    assert any("returns is left out" in note for note in synthesis.notes_)
    assert synthesis.transform(main[:0]).columns.tolist() == names


def test_without_times_features_stack_and_follow_each_rows_key():
    orders = pd.DataFrame({"user": ["a", "a", "b"], "order": [1, 2, 3]})
    items = pd.DataFrame({"order": [1, 1, 2, 3, 3, 3], "price": [1, 2, 7, 1, 1, 2]})
    tables = [RelatedTable("orders", orders, "User"), RelatedTable("items", items, "order", "orders")]
    found = FeatureSynthesis(tables).fit_transform(pd.DataFrame({"user": ["b", None, "a", "b"]}, index=[9, 9, 2, 1]))
    assert found["COUNT(orders)"].tolist() == [1, 0, 2, 1]
    assert found["MEAN(orders.SUM(items.price))"].tolist() == pytest.approx([4, NAN, 5, 4], nan_ok=True)
    with pytest.raises(TaskError, match="items is 2 joins away"):
        FeatureSynthesis(tables, depth=1).fit(orders)
