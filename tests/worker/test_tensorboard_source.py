"""The captures are what Keras 3.16 on TensorFlow 2.22, Lightning 2.6 and Transformers 5.27 wrote in three epochs."""

import math
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard_trial.sources.base import Unreadable
from tests.worker.harness import Reading, settled

CAPTURES = Path(__file__).parent / "captures/tensorboard"
LIGHTNING = next(CAPTURES.glob("lightning/*/events*")).read_bytes()


def follow(folder, objective="loss", **fields):
    fields = {"fidelity": "epoch", "resource": 9} | fields
    return Reading(source={"tensorboard": str(folder)}, objectives=[objective], **fields)


def write(folder, *scalars, **options):
    from torch.utils.tensorboard import SummaryWriter

    with SummaryWriter(folder) as writer:
        writer.add_text("loss", "loss=7")
        for tag, value, step in scalars:
            writer.add_scalar(tag, value, step, **options)


@pytest.mark.parametrize(
    ("framework", "objective", "values", "other"),
    [
        ("keras", "validation/epoch_loss", [0.4401, 0.2433, 0.1312], {"train/epoch_loss": [1.8798, 1.2901, 0.8937]}),
        ("lightning", "val_loss", [0.5, 0.25, 0.125], {"val_acc": [0.25, 0.5, 0.75], "train_loss": [1, 2, 3]}),
        ("hugging-face", "eval/loss", [1.222, 0.4746, 0.2905], {}),
    ],
)
def test_a_frameworks_own_files_give_a_point_for_each_epoch(framework, objective, values, other):
    reading = follow(CAPTURES / framework, objective, since=-math.inf)
    reading.finish()
    for name, expected in {objective: values, **other}.items():
        assert dict(settled(reading.points, name)) == pytest.approx(dict(enumerate(expected, 1)), abs=5e-4)


def test_a_tag_in_two_folders_is_refused_and_a_prefix_matches_nothing():
    with pytest.raises(Unreadable, match="could be train/epoch_loss or validation/epoch_loss"):
        follow(CAPTURES / "keras", "epoch_loss", since=-math.inf).finish()
    assert follow(CAPTURES / "lightning", "val", since=-math.inf).finish() == []


@pytest.mark.parametrize("options", [{}, {"new_style": True}, {"new_style": True, "double_precision": True}])
def test_the_objectives_own_steps_count_and_other_tags_do_not_move_them(tmp_path, options):
    reading = follow(tmp_path)
    batches = [("batch/loss", 5, 900), ("speed/epoch", 7, 900)]
    write(tmp_path / "a/b", *batches, ("loss", 0.9, 0), *batches, ("loss", 1e-7, 1), ("loss", 0, 2), **options)
    assert reading.poll() == [(1, 0.9), (2, 1e-7), (3, 0)]


@pytest.mark.parametrize(("count_reports", "steps"), [(False, [None, None]), (True, [1, 2])])
def test_a_count_of_batches_is_not_taken_for_epochs(tmp_path, count_reports, steps):
    reading = follow(tmp_path, count_reports=count_reports)
    write(tmp_path, ("loss", 2, 500), ("loss", 1, 1000))
    assert reading.finish() == list(zip(steps, [2, 1], strict=True))
    assert ("log a scalar named epoch" in reading.warnings) != count_reports


def test_an_earlier_runs_events_do_not_count(tmp_path):
    write(tmp_path / "old", ("loss", 0.1, 1))
    idle, reading = follow(tmp_path), follow(tmp_path)
    assert idle.finish() == []
    assert "in which this run wrote no event file" in idle.warnings
    next(tmp_path.glob("old/*")).touch()
    write(tmp_path / "new", ("loss", 0.5, 1))
    assert reading.finish() == [(1, 0.5)]


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.integers(0, len(LIGHTNING)), min_size=1, max_size=20), st.booleans())
def test_a_file_in_any_pieces_gives_the_same_points_and_a_damaged_one_no_others(cuts, is_damaged):
    data, expected = bytearray(LIGHTNING), [(1, 0.5), (2, 0.25), (3, 0.125)]
    data[cuts[0] - 1] ^= is_damaged
    with tempfile.TemporaryDirectory() as folder:
        reading = follow(folder, "val_loss")
        with suppress(*[Unreadable] * is_damaged):
            for cut in sorted([*cuts, len(data)]):
                Path(folder, "events.out.tfevents.1").write_bytes(data[:cut])
                reading.poll()
            assert reading.finish() == ([] if is_damaged else expected)
        assert set(settled(reading.points, "val_loss")) <= set(expected)
