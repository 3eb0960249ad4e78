"""What an estimator stores for its study is what it later predicts from."""

import datetime

import pandas as pd
import pytest
from pyarrow import parquet

from halvard.estimators import inputs
from halvard_tasks.tables import Schema, read_table


@pytest.mark.parametrize(
    "column",
    [
        pd.cut([5, 15, 99] * 10, [0, 10, 20]),
        [datetime.time(9), datetime.time(17, 30), None] * 10,
        pd.Categorical(pd.to_datetime(["2024-01-01", "2024-02-01", None] * 10)),
    ],
)
def test_labels_are_the_same_in_training_and_in_prediction(tmp_path, column):
    frame = pd.DataFrame({"band": column})
    parquet.write_table(inputs.storable(frame), path := tmp_path / "X")
    schema = Schema.infer(stored := read_table(path))
    assert schema.conform(frame).equals(schema.conform(stored))
    assert schema.conform(frame)["band"].notna().sum() == 20
