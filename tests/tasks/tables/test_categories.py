"""A label is the same one however a later table spells it."""

import pandas as pd
import pytest

from halvard_tasks.tables import Schema, read_table


@pytest.mark.parametrize("later", ["1,200", "1200", "1.200,0"])
@pytest.mark.parametrize("other", ["1200", "new"])
def test_a_category_that_was_a_number_is_known_again(tmp_path, later, other):
    stores = ["1,200", "1,300"] * 15
    pd.DataFrame({"store_id": stores, "x": 0.5}).to_csv(path := tmp_path / "stores.csv", index=False)
    schema = Schema.infer(read_table(path))
    pd.DataFrame({"store_id": [later, other], "x": 1}).to_csv(path, index=False)
    assert schema.conform(read_table(path, schema=schema))["store_id"][0] == "1200"


@pytest.mark.parametrize("later", [[1, 0, None], ["1", "0", ""]])
def test_true_and_false_may_come_back_as_digits(later):
    schema = Schema.infer(pd.DataFrame({"paid": [True, False] * 15}))
    assert schema.conform(pd.DataFrame({"paid": later}))["paid"].cat.codes.tolist() == [1, 0, -1]
