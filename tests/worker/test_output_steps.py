import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard_trial.output import OutputReader
from tests.worker.harness import assignment, settled

# Output of Keras 3.16, Lightning 2.6 and Transformers 5.27, each training for three epochs.
CAPTURES = {
    "keras-bar": ("val_loss", [(1, 0.7993), (2, 0.7752), (3, 0.7443)]),
    "keras-lines": ("val_loss", [(1, 0.7993), (2, 0.7752), (3, 0.7443)]),
    "lightning": ("val_loss", [(1, 2.97), (2, 1.32), (3, 0.631)]),
    "lightning-rich": ("val_loss", [(3, 0.631)]),
    "hugging-face": ("eval_loss", [(1, 0.6039), (2, 0.2744), (3, 0.1791)]),
}


def capture(name):
    return (Path(__file__).parent / "captures" / f"{name}.txt").read_bytes()


def reader(**fields):
    return OutputReader(assignment(**{"fidelity": "epoch", "resource": 27, **fields}))


def curve(text, **fields):
    reading = reader(**fields)
    return settled(reading.feed(text.encode()) + reading.finish())


@pytest.mark.parametrize("name", CAPTURES)
@settings(derandomize=True, deadline=None, max_examples=15, database=None)
@given(size=st.integers(1, 40) | st.just(10_000))
def test_real_frameworks_in_chunks_of_any_size(name, size):
    objective, expected = CAPTURES[name]
    reading, data = reader(objectives=[objective], resource=3, pauses=True), capture(name)
    points = [point for at in range(0, len(data), size) for point in reading.feed(data[at : at + size], now=at)]
    points += reading.finish()
    assert list(dict(settled(points, objective)).items()) == expected
    assert not reading.has_overrun
    assert {(point.step, point.metrics[objective]) for point in points} == set(expected)  # nor a stale glimpse


def test_lightnings_rich_bar_gets_advice():
    reading = reader(objectives=["val_loss"])
    reading.feed(capture("lightning-rich"))
    [warning] = reading.take_warnings()
    assert "TQDMProgressBar" in warning


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.lists(st.sampled_from(["epoch=", "loss=", "0", "1", "2", ".", " ", "\n", "\r", "\b", "é", "\x1b[", "m"])),
    st.integers(1, 5),
)
def test_chunks_never_change_what_is_settled(pieces, size):
    text = "epoch=1 loss=" + "".join(pieces)
    reading, data = reader(), text.encode()
    points = [point for at in range(0, len(data), size) for point in reading.feed(data[at : at + size])]
    assert settled(points + reading.finish()) == curve(text)


@pytest.mark.parametrize(
    "layout",
    [
        "epoch={one} loss={loss}",
        "loss={loss} EPOCHS: {one}",
        "Epochs: {one}\nloss={loss}",
        "Epoch {one}/27\nloss: {loss}",
        "Epoch [{one}/27], Step [9/9], loss: {loss}",
        "Epoch {zero}:\nloss={loss}",
        "Epoch: [{zero}][9/9] loss={loss}\nsaving checkpoint of epoch {one}",
        "epoch={one} loss={loss}\nbest epoch: 1, time per epoch: 12.5",
        "epochs=27 epoch={one} loss={loss}",
        '{{"train": {{"epoch": {zero}, "loss": {loss}}}}}',
        "{{'loss': 9, 'epoch': {zero}.5}}\n{{'loss': {loss}, 'epoch': {one}.0}}",
        "epoch={one} loss={loss}\r",
        "\r 50%| 1/2 [00:00<00:00, 9.1it/s, loss=9.{one}]\r100%| 2/2 [00:00<00:00, 9.1it/s]epoch={one} loss={loss}",
    ],
)
@pytest.mark.parametrize(
    "echo", ["", "Namespace(epochs=27, lr=0.1)", "epochs: 10", "{'epoch': 27}", "+ train --epoch=5", "from epoch 0"]
)
def test_ways_to_count(echo, layout):
    lines = [layout.format(zero=one - 1, one=one, loss=one / 10) for one in (1, 2, 3)]
    assert curve("\n".join([echo, *lines, ""])) == [(1, 0.1), (2, 0.2), (3, 0.3)]


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        ("epoch=3 loss=1\nepoch=4 loss=2\n", {"start": 3}, [(4, 1), (5, 2)]),
        ("going on after epoch 3\nepoch=4 loss=1\n", {"start": 3}, [(4, 1)]),
        ("{'loss': 1, 'epoch': 0.0}\n{'loss': 2, 'epoch': 1.0}\n", {}, [(1, 2)]),
        ("Epoch 0\nEpoch 1\nloss=1\nEpoch 2\nEpoch 3\nloss=2\n", {}, [(2, 1), (4, 2)]),
        ("step 100\nloss=1\nstep 200\nloss=2\n", {"fidelity": "steps", "resource": 900}, [(100, 1), (200, 2)]),
        ("epoch=1 loss=1\nepoch=2 loss=2\nepoch=3 loss=3\n", {"resource": 2}, [(1, 1), (2, 2), (2, 3)]),
        ("epochs=1\nepoch=0 loss=1\n", {"resource": 1}, [(1, 1)]),
        ("Namespace(epochs=27)\nloss=1\nloss=2\n", {}, [(None, 1), (None, 2)]),
        ("epoch=1 loss=1\nepoch=2 loss=2\n", {"resource": 0.5}, [(None, 1), (None, 2)]),
        ("epoch=1 loss=1\nepoch=2 loss=2\n", {"fidelity": None, "resource": None}, [(None, 1), (None, 2)]),
        ("loss=1\nacc=1\nloss=2\n", {"count_reports": True, "start": 3}, [(4, 1), (5, 2)]),
        ("\rloss=9\rloss=1\n\rloss=8\rloss=2", {"count_reports": True}, [(1, 1), (2, 2)]),
        ("\rEpoch 0: loss=1\rEpoch 1: loss=1\rEpoch 2: loss=1\n", {}, [(1, 1), (2, 1), (3, 1)]),
    ],
)
def test_steps(text, fields, expected):
    assert curve(text, **fields) == expected


@pytest.mark.parametrize(
    "text",
    ["2026-03-01 10:00:00,123 epoch=1 loss=0.6\nepoch=2 loss=0.7\n", "Epoch 1/9\nloss: 0.6\nEpoch 2/9\nloss: 0.7\n"],
)
def test_a_replay_gives_no_extra_points(text):
    reading = reader()
    assert settled(reading.feed(text.encode())) == [(1, 0.6), (2, 0.7)]
    assert reading.feed(text.encode(), now=9) == []
    assert settled(reading.feed(b"epoch=3 loss=0.7\n")) == [(3, 0.7)]


def test_a_step_settles_at_its_usual_last_print_until_that_proves_wrong():
    reading = reader()
    assert settled(reading.feed(b"epoch=1 loss=9\nloss=1\n")) == []
    assert settled(reading.feed(b"epoch=2 loss=9\nloss=2\n")) == [(1, 1), (2, 2)]
    assert reading.prints_per_step == 2
    assert settled(reading.feed(b"loss=2.5\n")) == [(2, 2.5)]
    assert settled(reading.feed(b"epoch=3 loss=9\nloss=3\n")) == []
    assert (settled(reading.finish()), reading.prints_per_step) == ([(3, 3)], None)


def test_earlier_trials_tell_when_the_first_step_is_over():
    reading = reader(prints_per_step=1)
    assert settled(reading.feed(b"epoch=1 loss=1\nlatency=5\n")) == [(1, 1)]
    assert [point.metrics for point in reading.finish()] == [{"loss": 1, "latency": 5}]


def test_glimpses_are_finite_and_a_second_apart():
    reading = reader()
    prints = [(0, "inf"), (0.1, 1), (0.5, 2), (1.2, 3), (2.5, "nan")]
    points = [point for now, loss in prints for point in reading.feed(f"epoch=1 loss={loss}\n".encode(), now=now)]
    assert [(point.metrics["loss"], point.settled) for point in points] == [(1, False), (3, False)]
    assert math.isnan(reading.finish()[0].metrics["loss"])


@pytest.mark.parametrize(
    ("lines", "fields"),
    [
        (["epoch=1 loss=1", "epoch=2 loss=2", "epoch=3 loss=3"], {}),
        (["loss=1", "loss=2", "loss=3"], {"count_reports": True}),
    ],
)
def test_going_past_a_pause_is_noticed(lines, fields):
    reading = reader(resource=2, pauses=True, **fields)
    points = reading.feed("\n".join([*lines[:2], ""]).encode())
    assert not reading.has_overrun
    points += reading.feed(f"{lines[2]}\n".encode())
    assert reading.has_overrun
    assert settled(points + reading.finish()) == [(1, 1), (2, 2)]


def test_a_summary_that_names_an_earlier_step_belongs_to_the_last():
    text = "epoch=1 val_loss=0.5\nepoch=2 val_loss=0.6\nRestored the model of epoch 1, loss=0.123\n"
    assert curve(text)[-1] == (2, 0.123)


@pytest.mark.parametrize(
    "text",
    [
        '{"config":{"epoch":9},"epoch":2,"loss":0.4}\n',
        "epoch 2\ntime of epoch: 8.2\nloss=0.4\n",
        "time of epoch: 8.2, epoch=2 loss=0.4\n",
        "time of epoch 2: 8.2, loss=0.4\n",
        "end of epoch: 2, loss=0.4\n",
    ],
)
def test_neither_a_nested_setting_nor_a_timing_is_the_step(text):
    assert curve(text) == [(2, 0.4)]
