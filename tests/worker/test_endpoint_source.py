from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client import CollectorRegistry, Gauge, generate_latest

from halvard_trial.sources.base import Unreadable
from halvard_trial.sources.endpoint import page_values
from tests.worker.harness import Reading, assignment, serving

SPLITS = 'loss{split="train",model="a"} 1\nloss{split="val",model="a"} 2\n'


def scrape(*pages, **fields):
    """Reads each page once. The program has gone by the last read."""
    left = [f"{page}\n" for page in pages]
    with serving(lambda request: (200 if request.path == "/own" else 404, left.pop(0), {})) as port:
        reading = Reading(source={"endpoint": {"port": port, "path": "/own", "interval": "1s"}}, **fields)
        while left:
            reading.poll()
        reading.source.fetch = lambda: None
    return reading.finish(), reading


@pytest.mark.parametrize(
    ("page", "objective", "value"),
    [
        (SPLITS, 'loss{split="val"}', 2),
        (SPLITS + "loss 3\n", "loss", 3),
        ('loss{split="val"} 2 1700000000000\nloss_sum 5\n', "loss", 2),
        ("# TYPE errors counter\nerrors 4\n", "errors", 4),
    ],
)
def test_an_objective_needs_only_the_labels_that_tell_it_from_others(page, objective, value):
    assert scrape(page, objectives=[objective])[0] == [(None, value)]


def test_several_series_are_refused():
    with pytest.raises(Unreadable, match=r'could be loss\{model="a",split="train"\} or'):
        scrape(SPLITS)


@pytest.mark.parametrize(
    "states",
    [
        [(0, 0), (1, 0), (1, 5), (1, 5), (2, 5), (2, 4), (3, 4), (4, 4), (4, 3)],  # the epoch is set as it begins
        [(0, 0), (1, 5), (2, 4), (3, 4), (3, 4), (4, 3)],
        [(0, 0), (0, 5), (1, 4), (2, 4), (3, 3)],
    ],
)
def test_each_step_gets_its_own_value_even_on_a_plateau(states):
    pages = [f"epoch {epoch}\nloss {loss}" for epoch, loss in states]
    assert scrape(*pages, fidelity="epoch", resource=4)[0] == [(1, 5), (2, 4), (3, 4), (4, 3)]


@pytest.mark.parametrize(("values", "read"), [([0, 0], []), (["NaN", 0], [0]), ([0, 2, 2, 0], [2, 0])])
def test_a_gauge_that_was_never_set_is_not_a_loss_of_zero(values, read):
    points, reading = scrape(*(f"loss {value}" for value in values))
    assert [value for _, value in points] == read
    assert ("never other than 0" in reading.warnings) == (not read)


@pytest.mark.parametrize(("last", "warns"), [(1, True), (2, False)])
def test_it_warns_if_the_last_value_may_have_been_missed(last, warns):
    assert ("still changing" in scrape("loss 2", f"loss {last}")[1].warnings) == warns


def test_it_says_where_it_looked():
    assert "/own, where the page is not in Prometheus's text format" in scrape("<html> a page </html>")[1].warnings


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.text(st.characters(codec="ascii")), st.floats(allow_nan=False), st.text('loss{}=",\\ 1#\nTYPE'))
def test_any_label_is_read_and_any_other_page_is_read_or_refused(label, value, noise):
    registry = CollectorRegistry()
    Gauge("loss", "", ["note"], registry=registry).labels(label).set(value)
    assert page_values(generate_latest(registry).decode(), assignment()) == {"loss": value}
    with suppress(ValueError, Unreadable):
        page_values(noise, assignment())
