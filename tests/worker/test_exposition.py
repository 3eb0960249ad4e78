import math

from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from halvard_trial.exposition import decode, encode
from halvard_trial.protocol import Point, Result, Update

texts = st.text(max_size=12) | st.text('\\"n\n\r{},=# \t\u2028', max_size=8)
steps = st.none() | st.integers(0, 10**18) | st.floats(0, 1e9)
points = st.lists(st.tuples(steps, st.dictionaries(texts, st.floats(), max_size=3), st.booleans()), max_size=3).map(
    lambda drafts: [Point(sequence, *draft) for sequence, draft in enumerate(drafts, 1)]
)
results = st.builds(
    Result, st.just("failed"), texts, texts, texts, st.floats(0, 1e9), st.booleans(), st.none() | st.integers(1, 99)
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.builds(Update, st.none() | texts, points, st.none() | results))
def test_an_update_survives_exactly(update):
    assert repr(decode(encode(update).decode())) == repr(update)  # repr tells 3 from 3.0, and equates NaNs


def test_prometheuss_own_parser_finds_each_series_once():
    update = Update("a", [Point(1, 1, {'odd "name"\n': math.inf}), Point(2, 1, {"loss": 0.1})], Result("finished"))
    families = text_string_to_metric_families(encode(update).decode())
    series = [(sample.name, *sample.labels.items()) for family in families for sample in family.samples]
    assert len(set(series)) == len(series) == 6


def test_a_lone_surrogate_does_not_lose_the_result():
    update = Update("a", result=Result("failed", message="no file \udcff"))
    assert decode(encode(update).decode()).result.message == "no file ?"
