import pickle
from typing import Any

import numpy as np
import pandas as pd
import pytest

from halvard_tasks.contract import TaskError
from halvard_tasks.tables import Schema, leaks

ROWS = 200
RNG = np.random.default_rng(0)
WORDS = ["late", "parcel", "kind", "driver", "broken", "box", "quick", "cold", "wet", "fine"]
COLUMNS: dict[str, tuple[str, Any]] = {
    "n": ("identifier", RNG.permutation(ROWS) + 1),
    "customerId": ("identifier", RNG.choice(10**7, ROWS, replace=False)),
    "token": ("identifier", [f"k{value:x}" for value in RNG.choice(10**9, ROWS, replace=False)]),
    "same": ("constant", ["x"] * ROWS),
    "empty": ("constant", [np.nan] * ROWS),
    "weight": ("number", RNG.normal(size=ROWS)),
    "paid": ("number", RNG.choice(10**6, ROWS, replace=False)),
    "year": ("number", np.arange(ROWS) + 1800),
    "day": ("number", np.arange(ROWS)),
    "untidy": ("number", ["unknown", *map(str, RNG.normal(size=ROWS - 1))]),
    "store_id": ("category", RNG.integers(0, 30, ROWS)),
    "code": ("category", RNG.choice(["01", "10", "NA"], ROWS)),
    "flag": ("category", RNG.random(ROWS) < 0.5),
    "review": ("text", [" ".join(RNG.choice(WORDS, 6)) for _ in range(ROWS)]),
    "at": ("date", pd.date_range("2024-01-01", periods=ROWS)),
    "dna": ("sequence", ["".join(RNG.choice([*"ACGT"], 30)) for _ in range(ROWS)]),
    "signal": ("series", [str(RNG.normal(size=5).tolist()) for _ in range(ROWS)]),
    "arrays": ("series", list(RNG.normal(size=(ROWS, 5)))),
}
FRAME = pd.DataFrame({name: cells for name, (_, cells) in COLUMNS.items()})


@pytest.fixture(scope="module")
def schema() -> Any:
    return pickle.loads(pickle.dumps(Schema.infer(FRAME)))


def test_each_column_is_taken_for_what_it_is(schema: Schema) -> None:
    assert schema.kinds == {name: kind for name, (kind, _) in COLUMNS.items()}
    assert schema.notes == [
        "'untidy' holds numbers, so these count as missing: 'unknown'.",
        "Left out as identifiers: 'n', 'customerId', 'token'.",
        "Left out as constant or empty: 'same', 'empty'.",
    ]


def test_a_count_is_kept_when_there_is_nothing_else() -> None:
    assert Schema.infer(FRAME[["n"]]).kinds == {"n": "number"}


def test_one_row_comes_out_as_it_does_among_all(schema: Schema) -> None:
    whole = schema.conform(FRAME)
    assert list(whole) == list(COLUMNS)[5:]
    assert (whole["weight"].dtype, whole["signal"][0].shape) == (np.float32, (5,))
    row = FRAME.iloc[[7], :4:-1].rename(columns=str.upper).assign(other=1)
    pd.testing.assert_frame_equal(schema.conform(row), whole.iloc[[7]])


def test_values_that_another_program_has_retyped_are_recognised(schema: Schema) -> None:
    retyped = {"code": [1, 10, 99], "flag": ["TRUE", "false", None], "store_id": [3.0, np.nan, 4.0]}
    new = FRAME.head(3).assign(**retyped, weight=["1,5", "NA", "1e300"], paid=[np.inf, 1, 2], at="5 Jan 2024")
    found = schema.conform(new).astype(object).fillna("-")
    assert found[[*retyped, "weight", "paid"]].to_numpy().tolist() == [
        ["01", "True", "3", 1.5, "-"],
        ["10", "False", "-", "-", 1],
        ["-", "-", "4", "-", 2],
    ]
    assert found["at"][0] == pd.Timestamp("2024-01-05")
    assert new["paid"][0] == np.inf


def test_columns_with_nothing_in_them_are_missing_values(schema: Schema) -> None:
    found = schema.conform(pd.DataFrame({name: [None, np.nan] for name in COLUMNS}))
    assert found[["weight", "code", "at"]].isna().all(axis=None)
    assert (found["review"][0], len(found["signal"][1])) == ("", 0)


def test_other_columns_are_refused(schema: Schema) -> None:
    with pytest.raises(TaskError, match="lacks columns that the model needs: 'weight', 'code'"):
        schema.conform(FRAME.drop(columns=["weight", "code"]))
    for name in ("weight", "at", "signal"):
        with pytest.raises(TaskError, match=f"'{name}' must hold .*'heavy'"):
            schema.conform(FRAME.assign(**{name: "heavy"}))


def test_only_columns_that_give_the_target_away_are_called_out() -> None:
    amount = pd.Series(np.random.default_rng(1).normal(size=ROWS))
    label = (amount > 0).map({True: "yes", False: "no"})
    frame = FRAME.assign(
        strong=amount + np.random.default_rng(2).normal(size=ROWS) / 3,
        logged=np.exp(amount),
        reason=label.map({"yes": "refund"}),
    )
    assert [note.split("'")[1] for note in leaks(frame, label)] == ["logged", "reason"]
    assert [note.split("'")[1] for note in leaks(frame, amount)] == ["logged"]
    assert leaks(FRAME, label.sort_values(ignore_index=True).to_numpy())[0].startswith("'year'")


def test_a_small_count_with_one_word_is_a_number_with_a_note():
    schema = Schema.infer(pd.DataFrame({"visits": ["unknown", *map(str, np.arange(ROWS) % 15)]}))
    assert schema.kinds == {"visits": "number"} and "'unknown'" in schema.notes[0]
