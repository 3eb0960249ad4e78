"""What related tables may bring to a model, and what they may not."""

import numpy as np
import pandas as pd
import pytest

from halvard_tasks.contract import Means, TaskError
from halvard_tasks.tabular.survey import prepare

ROWS = 60
RNG = np.random.default_rng(0)
MAIN = pd.DataFrame(
    {"who": np.arange(ROWS) * 7 + 100, "at": 5.5, "sex": RNG.choice(["f", "m"], ROWS)}
    | {name: RNG.normal(size=ROWS) for name in ("x", "fee", "net pay")}
)
PEOPLE = MAIN[["who"]].assign(
    Sex=MAIN["sex"], FEE=MAIN["fee"], Net_Pay=MAIN["net pay"], refund=RNG.random(ROWS), age=RNG.random(ROWS), on=1
)


@pytest.fixture
def prepared(tmp_path):
    def run(main=MAIN, known=None, **task):
        PEOPLE.to_parquet(path := tmp_path / "people.parquet")
        (data := tmp_path / "main.csv").touch()
        related = [{"data": str(path), "key": "who", "time": known}]
        task |= {"data": str(data), "target": "net pay", "related": related, "time": known and "at", "testFraction": 0}
        return prepare(main, task, Means(30, None, 2, {}))

    return run


def test_the_target_and_hidden_columns_stay_out_however_they_are_spelled(prepared):
    table, rest = prepared(ignore=["fee", "who"], sensitive="sex")
    assert set(table.kinds) == {"x", "people.refund", "people.age"}
    assert any("net pay is left out of people" in note for note in rest.notes)


@pytest.mark.parametrize("name", ["Refund", "people.refund"])
def test_ignore_can_name_a_related_column(prepared, name):
    kinds = prepared(ignore=[name])[0].kinds
    assert "people.age" in kinds and "people.refund" not in kinds


def test_ignore_still_refuses_a_name_that_no_table_has(prepared):
    with pytest.raises(TaskError, match="ignore: there is no column 'refnud'"):
        prepared(ignore=["refnud"])


def test_the_files_spellings_and_notes_outlive_the_join(prepared):
    main = MAIN.copy()
    main.attrs = {"spellings": {"x": ","}, "notes": ["A total is left out."]}
    rest = prepared(main)[1]
    assert rest.intake.schema.spellings["x"] == "," and "A total is left out." in rest.notes


def test_a_row_with_no_cutoff_is_not_predicted(prepared):
    intake = prepared(main := MAIN.assign(at=np.arange(ROWS) + 5.5), known="on")[1].intake
    assert len(intake(main)) == ROWS
    with pytest.raises(TaskError, match="'at' is empty in 1 of the rows"):
        intake(main.assign(at=main["at"].shift()))
