import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard_trial.sources.base import Unreadable
from tests.worker.harness import Reading

EPOCHS = "époque: epoch=1 loss=0.5\r\nepoch=2 loss=0.25\nepoch=3 loss=0.125"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "metrics.log"


def follow(file, **fields):
    return Reading(source={"file": file.name}, working_dir=str(file.parent), **fields)


def append(file, text):
    with file.open("ab") as opened:
        opened.write(text.encode() if isinstance(text, str) else text)


def leave_behind(file, text):
    file.write_text(text)
    os.utime(file, (1, 2))


def test_a_file_that_comes_late_is_followed_as_it_grows(tmp_path):
    source = {"file": "$(trial.directory)/$(x)/$(NAME)"}
    reading = Reading({"NAME": "log"}, source=source, directory=str(tmp_path), params={"x": 3})
    assert reading.poll() == []
    (tmp_path / "3").mkdir()
    append(tmp_path / "3/log", '{"loss": "0.5", "timestamp": "2026-01-01T10:00:00Z"}\n{"loss": 0.2')
    assert reading.poll() == [(None, 0.5)]
    append(tmp_path / "3/log", "5}")
    assert reading.poll() == reading.finish() == [(None, 0.5), (None, 0.25)]


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.sampled_from(["utf-8", "utf-16-le", "utf-16-be"]), st.lists(st.integers(0, 130)), st.integers(0, 2))
def test_the_encoding_and_the_cuts_between_writes_change_nothing(encoding, cuts, padding):
    data = ("\ufeff" + EPOCHS.replace("\r\n", "\r\n" + "." * 40_000 * padding + "\n")).encode(encoding)
    ends = sorted([*cuts, *(len(data) - cut for cut in cuts if cut < len(data)), len(data)])
    with tempfile.TemporaryDirectory() as folder:
        reading = follow(file := Path(folder, "log"), fidelity="epoch", resource=3)
        for start, end in zip([0, *ends], ends, strict=False):
            append(file, data[start:end])
            reading.poll()
        assert reading.finish() == [(1, 0.5), (2, 0.25), (3, 0.125)]


def test_a_half_written_record_never_counts(file):
    reading = follow(file)
    file.write_text('{"loss": 0.5}\n{"loss": 0.2')
    assert reading.finish() == [(None, 0.5)]
    assert "half written" in reading.warnings


def test_a_file_may_be_overwritten_rotated_and_replaced_by_its_longer_self(file):
    reading = follow(file)
    for text in ("loss=10\n", "loss=9\n", "loss=8\n", "loss=7.5\nloss=7\n"):
        file.write_text(text)
        reading.poll()
    append(file, "loss=6\n")
    for text in ("loss=5\n", "loss=5\nloss=4\n"):
        file.replace(file.with_suffix(".1"))
        file.write_text(text)
        reading.poll()
    assert [value for _, value in reading.finish()] == [10, 9, 8, 7.5, 7, 6, 5, 4]


@pytest.mark.parametrize("act", [lambda file: None, Path.touch, lambda file: append(file, "")])
def test_what_an_earlier_run_left_is_no_result(file, act):
    leave_behind(file, "loss=0.1\nloss=0.2")
    reading = follow(file)
    act(file)
    assert reading.poll() == reading.finish() == []
    assert reading.warnings == f"found no loss in the file {file}, which this run did not write"


@pytest.mark.parametrize(
    ("old", "mode", "new", "value"),
    [
        ("loss=0.1\n", "a", "loss=0.3\n", 0.3),
        ("loss=0.1\nloss=0.", "a", "loss=0.3\n", 0.3),
        ("loss=0.1\n", "w", "loss=0.3 and more\n", 0.3),
        ("loss=0.3\n", "w", "loss=0.3\n", 0.3),
        ("loss=0.3\n", "x", "loss=0.3\n", 0.3),
        ("loss=0.3", "w", "loss=0.35", 0.35),
    ],
)
def test_only_what_this_run_writes_counts(file, old, mode, new, value):
    leave_behind(file, old)
    reading = follow(file)
    if mode == "x":
        file.unlink()
    with file.open(mode) as opened:
        opened.write(new)
    assert reading.finish() == [(None, value)]


def test_a_missing_file_and_a_folder_are_named(file):
    reading = follow(file)
    assert reading.finish() == []
    assert reading.warnings == f"found no loss in the file {file}, which does not exist"
    with pytest.raises(Unreadable, match="not a regular file"):
        follow(file.parent)
