import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard.api.parameters import Parameter
from halvard.search.space import Space, fingerprint


def space(*parameters):
    return Space([Parameter(**parameter) for parameter in parameters])


def test_decimal_steps_are_exact():
    stepped = space({"name": "p", "type": "float", "min": 0, "max": 0.75, "step": 0.1})
    assert [params["p"] for params in stepped.settings()] == [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]


def test_end_integers_are_as_likely_as_the_rest():
    integers = space({"name": "n", "type": "int", "min": 1, "max": 4})
    drawn = Counter(integers.decode(np.array([u]))["n"] for u in (np.arange(400) + 0.5) / 400)
    assert drawn == {1: 100, 2: 100, 3: 100, 4: 100}


def test_values_get_their_declared_types_back():
    mixed = space(
        {"name": "f", "type": "float", "min": 0, "max": 2},
        {"name": "c", "type": "categorical", "values": [True, 1, "1"]},
    )
    assert repr(mixed.fit({"c": 1, "f": 1})) == "{'f': 1.0, 'c': 1}"
    assert len({fingerprint(mixed.fit({"f": 1, "c": value})) for value in (True, 1, "1")}) == 3


def test_a_condition_may_come_before_its_parent_and_may_be_nested():
    nested = space(
        {"name": "c", "type": "int", "min": 1, "max": 2, "when": {"b": ["y"]}},
        {"name": "b", "type": "categorical", "values": ["x", "y"], "when": {"a": [True]}},
        {"name": "a", "type": "categorical", "values": [False, True]},
    )
    assert list(nested.settings()) == [
        {"a": False},
        {"b": "x", "a": True},
        {"c": 1, "b": "y", "a": True},
        {"c": 2, "b": "y", "a": True},
    ]


@st.composite
def numeric(draw):
    kind, scale = draw(st.sampled_from(["int", "float"])), draw(st.sampled_from(["linear", "log", "step"]))
    numbers = st.integers(1, 10**9) if kind == "int" else st.floats(1e-9, 1e9)
    low, high = sorted([draw(numbers), draw(numbers)])
    step = draw(st.sampled_from([1, 7] if kind == "int" else [0.1, 2.5])) if scale == "step" else None
    return {"name": "p", "type": kind, "min": low, "max": high, "log": scale == "log", "step": step}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(numeric(), st.floats(0, 1), st.floats(0, 1))
def test_any_position_gives_a_value_in_range_that_encodes_to_itself(parameter, u, switch):
    both = space({"name": "on", "type": "categorical", "values": [0, 1]}, parameter | {"when": {"on": [1]}})
    row = np.array([switch, u])
    params = both.decode(row)
    assert ("p" in params) == (switch >= 0.5)
    if "p" in params:
        assert parameter["min"] <= params["p"] <= parameter["max"]
        assert type(params["p"]).__name__ == parameter["type"]
        assert both.decode(both.encode(params))["p"] == pytest.approx(params["p"], rel=1e-9)
    if not math.isclose(parameter["min"], parameter["max"], rel_tol=1e-6):
        np.testing.assert_allclose(both.canonical(row[None])[0], both.encode(params), atol=1e-6)
