import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard_trial.placeholders import expand, names

texts = st.lists(st.sampled_from(["$", "(", ")", "a", "b", "$(a)", "$(b)", " "]), max_size=8).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@pytest.mark.parametrize(
    ("text", "expanded"),
    [("--lr=$(lr)", "--lr=1e-05"), ("$(on)", "true"), ("$$(lr)", "$(lr)"), ("$(other)", "$(other)"), ("$(lr", "$(lr")],
)
def test_kubernetes_rules(text, expanded):
    assert expand(text, {"lr": 1e-5, "on": True}) == expanded


@seeded
@given(texts)
def test_a_value_is_never_expanded_again(value):
    assert expand("<$(a)>", {"a": value, "b": "wrong"}) == f"<{value}>"


@seeded
@given(texts)
def test_doubling_dollars_protects_any_text(text):
    escaped = text.replace("$", "$$")
    assert (expand(escaped, {"a": 1, "b": 2}), names(escaped)) == (text, [])
