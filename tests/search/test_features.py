import numpy as np
import pytest
from scipy.spatial.distance import cdist

from halvard.api.parameters import Parameter
from halvard.search.gp.features import Features
from halvard.search.space import Space


def test_a_long_list_needs_columns_only_for_the_values_seen():
    parameters = [
        {"name": "x", "type": "float", "min": 0, "max": 1},
        {"name": "kind", "type": "categorical", "values": ["a", "b"]},
        {"name": "word", "type": "categorical", "values": [f"w{n}" for n in range(200)], "when": {"kind": ["a"]}},
    ]
    space = Space([*map(Parameter.model_validate, parameters)], [])
    rows = space.canonical(np.random.default_rng(0).random((300, 3)))
    whole, narrow = Features(space), Features(space, rows[:40])
    assert len(narrow.owner) <= 1 + 2 + 41 < len(whole.owner)
    assert cdist(narrow(rows), narrow(rows[:40])) == pytest.approx(cdist(whole(rows), whole(rows[:40])))
