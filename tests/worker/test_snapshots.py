"""How a trial's state reaches its children."""

import pytest

TRAIN = """
    model = (trial.restored / "model").read_text() if trial.restored else ""
    for step in range(trial.start + 1, trial.params.get("converges", trial.resource) + 1):
        model += str(trial.number)
        with trial.checkpoint(step) as folder:
            (folder / "model").write_text(model)
        print(model)
        trial.report(step=step, loss=1)
"""


@pytest.fixture
def train(worker, tmp_path):
    def run(number, start, resource, parent=None, **params):
        origin = tmp_path / "snapshots" / str(number if parent is None else parent)
        folders = {"directory": tmp_path / str(number), "snapshots": origin.with_name(str(number)), "origin": origin}
        fields = {name: str(path) for name, path in folders.items() if start or name != "origin"}
        worker.function(TRAIN, number=number, start=start, resource=resource, pauses=True, params=params, **fields)
        return worker.finish()[1]

    return run


def test_a_snapshot_outlasts_one_more_interval_of_its_donor(train):
    train(0, 0, 2)
    train(0, 2, 4)
    assert train(1, 2, 4, parent=0).output.split() == ["001", "0011"]
    train(0, 4, 6)
    late = train(2, 2, 4, parent=0)
    assert (late.outcome, late.reason, late.output) == ("failed", "NoCheckpoint", "")


def test_a_copy_that_was_cut_off_is_made_again(train, tmp_path):
    train(0, 0, 2)
    (draft := tmp_path / "1/checkpoints/draft-0").mkdir(parents=True)
    (draft / "model").write_text("0")
    assert train(1, 2, 3, parent=0).output.split() == ["001"]
    assert not draft.exists()


def test_a_run_whose_result_was_lost_starts_from_the_same_state(train):
    train(0, 0, 2)
    assert [train(0, 2, 4).output.split() for _ in range(2)] == [["000", "0000"]] * 2


def test_a_function_that_converges_early_owes_no_checkpoint(train):
    assert train(0, 0, 9, converges=2).outcome == "finished"


def test_the_snapshots_of_a_member_that_was_left_behind_are_deleted(train, tmp_path):
    def owners():
        return sorted(int(path.name) for path in (tmp_path / "snapshots").iterdir())

    for number in (0, 1, 2, 9):
        train(number, 0, 2)
    train(1, 2, 4)
    train(2, 2, 4)
    assert owners() == [0, 1, 2, 9]
    train(2, 4, 6)
    assert owners() == [1, 2, 9]
    assert train(3, 4, 6, parent=1).outcome == "finished"
