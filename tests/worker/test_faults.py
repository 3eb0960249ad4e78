"""Kills, full disks, hangs and floods, against a real worker."""

import time
from pathlib import Path

import pytest

from halvard_trial.function.channel import REPORTS_AHEAD
from tests.worker.harness import MODULE, eventually, is_gone, launcher, settled, small_disk

# It is killed just after the given call, counting only those that change the disk.
KILLED_WHILE_SAVING = """
    calls = trial.params["calls"]
    def mortal(act):
        def call(*arguments, **options):
            nonlocal calls
            act(*arguments, **options)
            if (calls := calls - 1) == 0:
                os.kill(os.getpid(), signal.SIGKILL)
        return call
    for name in ("mkdir", "fsync", "rename", "unlink", "rmdir"):
        setattr(os, name, mortal(getattr(os, name)))

    if trial.restored:
        assert [file.read_text() for file in trial.restored.iterdir()] == [str(trial.start)] * 2
    for step in range(trial.start + 1, trial.resource + 1):
        with trial.checkpoint(step) as folder:
            for name in "ab":
                mortal((folder / name).write_text)(str(step))
        trial.report(step=step, loss=1)
"""
OUTGROWS_THE_DISK = """
    for step in range(trial.start + 1, 4):
        with trial.checkpoint(step) as folder:
            try:
                (folder / "model").write_bytes(bytes(trial.params["size"] if step == 2 else 10))
            except OSError:
                raise RuntimeError("unexpected pos 64 vs 0") from None  # as torch.save puts it
        trial.report(step=step, loss=1)
"""


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk") as folder:
        yield folder


def assert_interrupted_by(disk, result):
    assert (result.outcome, result.reason) == ("interrupted", "DiskFull")
    assert str(disk) in result.message


def test_a_kill_at_any_stage_of_a_checkpoint_leaves_a_whole_one(worker, tmp_path):
    starts = set()
    for calls in range(1, 100):
        fields = {"directory": str(tmp_path / str(calls)), "resource": 2}
        points, result = worker.function(KILLED_WHILE_SAVING, params={"calls": calls}, **fields).finish()
        if result.outcome == "finished":
            break
        assert "SIGKILL" in result.message
        rerun, result = worker.function(KILLED_WHILE_SAVING, params={"calls": 0}, **fields).finish()
        assert result.outcome == "finished", result.output
        assert len(list(Path(fields["directory"], "checkpoints").iterdir())) == 1
        assert rerun[0].step == 2 or len(points) != 1  # a step that was reported is not trained again
        starts.add(rerun[0].step)
    assert starts == {1, 2}


def test_a_checkpoint_that_fills_the_disk_costs_neither_the_last_one_nor_the_trial(worker, disk):
    assert_interrupted_by(
        disk, worker.function(OUTGROWS_THE_DISK, directory=str(disk), params={"size": 2**21}).finish()[1]
    )
    points, result = worker.function(OUTGROWS_THE_DISK, directory=str(disk), params={"size": 10}).finish()
    assert (settled(points), result.outcome) == ([(2, 1), (3, 1)], "finished")


def test_a_killed_runs_draft_makes_way_for_the_next(worker, disk):
    (draft := disk / "checkpoints/draft-0").mkdir(parents=True)
    (draft / "model").write_bytes(bytes(2**20))
    assert (
        worker.function(OUTGROWS_THE_DISK, directory=str(disk), params={"size": 10}).finish()[1].outcome == "finished"
    )


def test_a_command_that_fails_on_a_full_disk_is_not_blamed(worker, disk):
    silent = worker.start(command=["sh", "-c", f"cat /dev/zero >{disk}/model 2>&-"], directory=str(disk)).finish()[1]
    assert_interrupted_by(disk, silent)
    elsewhere = worker.start(command=["cp", "/dev/zero", f"{disk}/cache"], env={"LC_ALL": "C"}).finish()[1]
    assert_interrupted_by(disk, elsewhere)


def test_a_trial_that_outgrows_the_disk_is_told_from_one_that_finds_it_full(worker, disk):
    fields = {"directory": str(disk / "trial")}
    fills = ["sh", "-c", f"cat /dev/zero >{disk}/trial/model"]
    assert worker.function(OUTGROWS_THE_DISK, params={"size": 2**21}, **fields).finish()[1].outgrew_disk
    assert worker.start(command=fills, **fields).finish()[1].outgrew_disk
    (disk / "trial/model").rename(disk / "other")
    result = worker.start(command=fills, **fields).finish()[1]
    assert (result.reason, result.outgrew_disk) == ("DiskFull", False)


def test_a_snapshot_that_does_not_fit_is_not_blamed_or_left(worker, disk):
    fields = {"directory": str(disk / "trial"), "snapshots": str(disk / "snapshots"), "resource": 1, "pauses": True}
    saves = "open(sys.argv[1] + '/model', 'wb').write(bytes(600_000))"
    assert_interrupted_by(disk, worker.script(saves, "$(trial.directory)", **fields).finish()[1])
    assert not any((disk / "snapshots").iterdir())


def test_output_that_fills_the_disk_costs_only_the_log(worker, disk):
    points, result = worker.script("print('first'); print('.' * 2**21); print('loss=3')", directory=str(disk)).finish()
    assert (settled(points), result.outcome) == ([(None, 3)], "finished")
    assert result.output.endswith("loss=3")
    assert worker.log().startswith("first\n")
    assert worker.function("return 1").finish()[1].outcome == "finished"


@pytest.mark.parametrize("hang", ["time.sleep(600)", "os.kill(os.getpid(), signal.SIGSTOP)"])
def test_a_function_that_ignores_sigterm_times_out_all_the_same(new_worker, hang):
    source = f"""
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        trial.report(loss=os.getpid())
        if trial.number == 1:
            {hang}
    """
    worker = new_worker(launcher(supervisor__GRACE_SECONDS=0.05))
    [point], _ = worker.function(source).finish()
    assert worker.function(source, timeout=0.2).finish()[1].reason == "TimedOut"
    assert is_gone(int(point.metrics["loss"]))
    assert worker.function(source).finish()[1].outcome == "finished"


def test_a_function_that_outpaces_the_operator_waits_for_it(worker):
    worker.function(f"for step in range({2 * REPORTS_AHEAD}): trial.report(step=step, loss=1)")
    assert eventually(lambda: f" {REPORTS_AHEAD - 1}.0\n" in worker.request("GET", "/metrics")[1])
    time.sleep(0.2)
    assert f" {REPORTS_AHEAD - 1}.0\n" in worker.request("GET", "/metrics")[1]
    assert [point.step for point in worker.finish()[0]] == list(range(2 * REPORTS_AHEAD))


def test_a_flood_that_nobody_hears_keeps_what_decides_the_trial(new_worker, tmp_path):
    source = """
        for step in range(1, 40_001):
            trial.report(step=step, loss={500: -5, 3_000: -9, 7_000: 9}.get(step, 1 / step))
            if step in (1_000, 9_000):
                trial.report(step=step, **{"loss": 2} if step == 1_000 else {"size": float("nan")})
        open("done", "w")
    """
    worker = new_worker(launcher(function__VERDICT_SECONDS=0, run__POINTS_KEPT=100)).function(source, rungs=[1_000])
    assert eventually((tmp_path / "done").exists)
    points, _ = worker.finish()
    decisive = {(500, -5), (1_000, 1 / 1_000), (1_000, 2), (3_000, -9), (7_000, 9), (40_000, 1 / 40_000)}
    assert decisive <= set(settled(points))
    assert [step for step, _ in settled(points, "size")] == [9_000]
    assert len(points) < 10_000
    assert {point.step // 1_000 for point in points} == set(range(41))  # a curve with no gap


def test_on_scratch_space_a_trials_directory_goes_with_its_run(new_worker):
    worker = new_worker([*MODULE, "--scratch"])
    points, result = worker.function(OUTGROWS_THE_DISK + "    print('saved')", params={"size": 10}).finish()
    assert (len(points), result.output) == (3, "saved")
    assert not Path(worker.job.directory).exists()


def test_words_about_a_full_disk_are_not_enough(worker):
    _, result = worker.function(
        '    raise RuntimeError("unable to write to /torch_1: No space left on device")'
    ).finish()
    assert (result.outcome, result.reason) == ("failed", "Crashed")
