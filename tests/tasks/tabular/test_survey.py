"""Checks and splits, before any model is trained."""

import numpy as np
import pandas as pd
import pytest

from halvard.api.validation import parse_spec
from halvard_tasks.contract import Means, TaskError
from halvard_tasks.tabular import space
from halvard_tasks.tabular.survey import prepare

ROWS = 200
MEANS = Means(30, None, 2, {})


def frame(**columns):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x": rng.normal(size=ROWS), "y": rng.choice(["a", "b"], ROWS)} | columns)


def prepared(table, means=MEANS, **task):
    return prepare(table, {"target": "y"} | task, means)


@pytest.mark.parametrize(
    ("table", "task", "words"),
    [
        (frame(), {"target": "price"}, "target.*price"),
        (frame(y="a"), {}, "one class"),
        (frame(y=np.nan), {}, "only 0 rows"),
        (frame()[:5], {}, "only 5 rows"),
        (frame(y=[f"name {i}" for i in range(ROWS)]), {}, "too many to be classes"),
        (frame(y=["unknown", *map(str, range(1, ROWS))]), {}, "text, such as 'unknown'"),
        (frame(), {"problem": "regression"}, "leave only numbers"),
        (frame(y=pd.date_range("2020", periods=ROWS)), {}, "holds dates"),
        (frame(), {"ignore": ["x"]}, "no column is left"),
        (frame(g=1), {"group": "g"}, "group: "),
        (frame(t="soon"), {"time": "t"}, "time: t holds text"),
        (frame(t=[np.nan, *range(1, ROWS)]), {"time": "t"}, "empty in 1 rows"),
    ],
)
def test_a_table_that_cannot_be_learned_is_refused_with_the_cause(table, task, words):
    with pytest.raises(TaskError, match=words):
        prepared(table, **task)


@pytest.mark.parametrize(
    ("values", "classes"),
    [([1.0, 2.0, 3.0, np.nan], [1, 2, 3]), ([True, False], [False, True]), (range(50), None), ([0.5, 1, 2, 3], None)],
)
def test_the_problem_follows_from_the_values(values, classes):
    found = prepared(frame(y=np.resize([*values], ROWS)))[1].classes
    assert (found if found is None else str(found.tolist())) == (classes and str(classes))


def test_gaps_identifiers_and_leaks_are_called_out():
    table = frame(customer_id=range(1000, 1000 + ROWS))
    table = table.assign(verdict=table["y"].str.upper(), y=table["y"].mask(table.index < 7))
    found, rest = prepared(table)
    assert len(found.y) + len(rest.test) == ROWS - 7 and "customer_id" not in found.kinds
    assert all(word in " ".join(rest.notes) for word in ("7 rows have no y", "customer_id", "verdict"))


def test_each_row_is_tested_or_else_judged_once_and_rare_classes_always_train():
    table, rest = prepared(frame(y=["lone", *["rare"] * 25, *["usual"] * (ROWS - 26)]), testFraction=0.2)
    assert len(rest.test) == 40 and not set(rest.test["x"]) & set(table.frame["x"])
    assert sorted(table.judged) == list(np.flatnonzero(table.y != 0))
    for fold in table.folds:
        assert set(table.y[fold.train]) == {0, 1, 2} and 1 in table.y[fold.valid]
        assert not set(fold.train) & set(fold.valid)


@pytest.mark.parametrize("validation", ["cv", "holdout"])
def test_groups_stay_together_and_only_earlier_rows_train(validation):
    marks = np.random.default_rng(1).integers(40, size=ROWS) + 0.5
    for field, apart in (("group", lambda a, b: not set(a) & set(b)), ("time", lambda a, b: max(a) < min(b))):
        table, rest = prepared(frame(x=marks, by=marks), validation=validation, **{field: "by"})
        x = table.frame["x"].to_numpy()
        assert apart(x, rest.test["x"]) and all(apart(x[fold.train], x[fold.valid]) for fold in table.folds)
        assert (len(table.folds) == 1) == (validation == "holdout")


@pytest.mark.parametrize(("known", "kept"), [("after", True), ("before", False), (None, False)])
def test_a_rows_own_target_never_comes_back_through_a_related_table(tmp_path, known, kept):
    at = np.arange(ROWS) * 10.0
    main = frame(y=np.random.default_rng(2).normal(size=ROWS), shop=at % 70, at=at, after=at + 1, before=at - 1)
    main.to_parquet(path := tmp_path / "sales.parquet")
    related = [{"data": str(path), "key": "shop", "time": known}]
    table, rest = prepared(main, data=str(path), related=related, time=known and "at")
    assert any("sales.y" in name for name in table.kinds) == kept
    assert any("y is left out of sales" in note for note in rest.notes) != kept


@pytest.mark.parametrize("models", [None, *([model] for model in space.MODELS)])
def test_the_first_settings_are_whole_and_within_the_space(models):
    task = {"data": "d.csv", "target": "y", "models": models}
    parameters = parse_spec({"task": {"tabular": task}, "budget": {"trials": 1}}).parameters
    guidance = space.guide(task, prepared(frame())[0].facts, MEANS)
    assert guidance.first
    for setting in guidance.first:
        active = [p for p in parameters if all(setting.get(name) in values for name, values in (p.when or {}).items())]
        assert {p.name for p in active} == set(setting) and not any(p.objection(setting[p.name]) for p in active)
        assert all(setting[name] in values for name, values in guidance.only.items())


def test_one_word_does_not_turn_amounts_into_classes():
    ages = frame(y=["unknown", *map(str, np.arange(1, ROWS) % 40)])
    with pytest.raises(TaskError, match="mostly numbers but has text, such as 'unknown'"):
        prepared(ages)
    assert prepared(ages, problem="classification")[0].classes == 41
    assert prepared(frame(y=[f"{row % 12:03}" for row in range(ROWS)]))[0].classes == 12


def test_labels_that_differ_in_case_or_spacing_are_one_class_and_one_category():
    typed = ["good", "good", "GOOD", "Good", "not good", "not good", "Not  Good", "NOT GOOD"] * (ROWS // 8)
    given = frame(y=typed, home=["rent", "Rent", "rent", "own", "own"] * (ROWS // 5))
    table, rest = prepared(given)
    assert rest.classes.tolist() == ["good", "not good"]
    assert table.frame["home"].cat.categories.tolist() == ["own", "rent"]
    assert rest.intake(pd.DataFrame({"x": [0.0], "home": ["RENT"]}))["home"].tolist() == ["rent"]
    assert "count as one in 'y', 'home'" in rest.notes[0]
    assert given["y"].tolist() == typed


@pytest.mark.parametrize("codes", ["A a B b", "AA Aa aa BB", "AaBb aabb AABB aaBb", "x1 X1 x2 X2"])
def test_case_counts_in_codes(codes):
    assert prepared(frame(y=codes.split() * (ROWS // 4)))[1].classes.tolist() == sorted(codes.split())
