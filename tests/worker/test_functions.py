from pathlib import Path

import pytest

from tests.worker.harness import eventually, is_gone, launcher, settled

TRAIN = """
    done = int((trial.restored / "epoch").read_text()) if trial.restored else 0
    assert done == trial.start
    for epoch in range(trial.start + 1, trial.params.get("until", trial.resource) + 1):
        if trial.params.get("saves", True):
            with trial.checkpoint(epoch) as folder:
                (folder / "epoch").write_text(str(epoch))
                if epoch == trial.params.get("dies"):
                    os._exit(1)
        try:
            trial.report(step=epoch, loss=1 / epoch)
        except Exception:
            print("swallowed")
        print("after", epoch)
    return {"pid": os.getpid()}
"""


def steps(points):
    return [step for step, _ in settled(points)]


def test_returned_values(worker):
    points, result = worker.function("print('loss=9'); return trial.params['x']", params={"x": 0}).finish()
    assert (settled(points), result.outcome, result.output) == ([(None, 0)], "finished", "loss=9")
    [point], _ = worker.function("return {'loss': 1, 'size': 2.5, 'name': '3', 'model': object()}").finish()
    assert point.metrics == {"loss": 1, "size": 2.5}


def test_numpy_scalars(worker):
    source = """
        import numpy as np, halvard_trial
        assert isinstance(trial, halvard_trial.Trial) and "prometheus_client" not in sys.modules
        trial.report({"val/acc": np.array([0.25])}, step=np.int64(2), loss=np.float32(0.5))
        trial.report(loss=np.zeros(2))
    """
    [point], result = worker.function(source).finish()
    assert repr((point.step, point.metrics)) == "(2, {'val/acc': 0.25, 'loss': 0.5})"
    assert "'loss' must be a single number" in result.message


def test_a_process_is_reused_until_something_changes(worker):
    def run(**fields):
        source = "print('trial', trial.number); assert not trial.params; return os.getpid()"
        points, result = worker.function(source, **fields).finish()
        assert worker.log().startswith(f"trial {worker.job.number}\n")
        return [point.metrics["loss"] for point in points], result.used

    first, used = run()
    assert not used
    assert run() == (first, True)
    assert run(params={"fail": True}) == ([], True)
    assert is_gone(int(first[0]))
    changes = [{}, {"fresh": True}, {"env": {"N": "$(trial.number)"}}, {"env": {"N": "$(trial.number)"}}]
    assert [run(**fields)[1] for fields in changes] == [False] * 4


def test_it_waits_at_a_rung_for_the_verdict(worker):
    worker.function(TRAIN, resource=9, rungs=[1, 2.5])
    assert steps(worker.poll().points) == [1]
    assert worker.poll(after=99, wait=0.05).points == []  # a late poll for another run is no verdict
    assert steps(worker.poll(wait=0).points) == [1]
    worker.poll(after=1)
    assert steps(worker.poll(after=2).points) == [3]
    points, result = worker.stop().finish()
    assert (steps(points), result.outcome, result.output) == ([1, 2, 3], "stopped", "after 1\nafter 2")
    assert worker.function(TRAIN, resource=1).finish()[1].used


def test_it_goes_on_when_no_verdict_comes(new_worker):
    worker = new_worker(launcher(function__VERDICT_SECONDS=0.05)).function(TRAIN, resource=2, rungs=[1])
    assert eventually(lambda: worker.poll(after=0).result).outcome == "finished"


def test_a_stop_reaches_the_next_report(worker):
    worker.function("while True: trial.report(loss=1); time.sleep(0.001)").poll()
    assert worker.stop().finish()[1].outcome == "stopped"


def test_a_function_that_hangs_is_killed(new_worker):
    worker = new_worker(launcher(supervisor__GRACE_SECONDS=0.05))
    [point] = worker.function("trial.report(loss=os.getpid()); time.sleep(600)").poll().points
    assert worker.stop().finish()[1].outcome == "stopped"
    assert is_gone(int(point.metrics["loss"]))


def test_counted_reports(worker):
    source = "trial.report(loss=5); trial.report(lr=1); trial.report(loss=4); return 3"
    points, _ = worker.function(source, count_reports=True).finish()
    assert [point.step for point in points] == [1, None, 2, None]


@pytest.mark.parametrize(("saves", "expected"), [(True, [1, 2]), (False, [1, 2, 3])])
def test_a_pause_ends_a_function_that_would_go_on(worker, saves, expected):
    points, result = worker.function(TRAIN, resource=2, pauses=True, params={"until": 9, "saves": saves}).finish()
    assert (steps(points), result.outcome) == (expected, "finished")


def test_a_run_resumes_from_the_last_whole_checkpoint(worker, tmp_path):
    def run(**fields):
        return steps(worker.function(TRAIN, directory=str(tmp_path), **fields).finish()[0])

    assert run(resource=4, params={"dies": 3}) == [1, 2]
    assert run(resource=4, restores=False) == [3, 4]
    assert run(resource=5) == [5]
    assert run(resource=6, restores=False) == [1, 2, 3, 4, 5, 6]
    assert len(list((tmp_path / "checkpoints").iterdir())) == 1
    assert worker.log().count("after 1\n") == 2


def test_a_run_cut_off_after_its_last_checkpoint_repeats_that_step(worker, tmp_path):
    dies = TRAIN.replace("trial.report(", "epoch == 3 and os._exit(1) or trial.report(")
    for source, expected in ((dies, [1, 2]), (TRAIN, [3])):
        assert steps(worker.function(source, directory=str(tmp_path), resource=3).finish()[0]) == expected


@pytest.mark.parametrize(
    ("source", "reason", "message"),
    [
        ("raise ValueError('bad rate')", "Crashed", "ValueError: bad rate"),
        ("sys.exit(2)", "Crashed", "sys.exit(2)"),
        ("os.kill(os.getpid(), signal.SIGUSR1)", "Crashed", "SIGUSR1"),
        ("raise MemoryError", "OOMKilled", "MemoryError"),
        ("raise RuntimeError('CUDA error: out of memory')", "OOMKilled", "out of memory"),
        ("trial.report(0.3)", "Crashed", "named metrics"),
        ("trial.report(loss='0.3')", "Crashed", "single number"),
        ("trial.report(step=-1, loss=1)", "Crashed", "step must be"),
        ("sys.exit(0)", "", ""),
    ],
)
def test_endings(worker, source, reason, message):
    _, result = worker.function(source).finish()
    assert (result.outcome, result.reason) == ("failed" if reason else "finished", reason)
    assert message in result.message


def test_a_timeout(worker):
    assert worker.function("time.sleep(600)", timeout=0.1).finish()[1].reason == "TimedOut"


@pytest.mark.parametrize(
    ("function", "remedy"), [("absent:main", "workingDir"), ("needy:main", "install it"), ("json:main", "no function")]
)
def test_a_function_that_cannot_be_loaded(worker, function, remedy):
    (worker.folder / "needy.py").write_text("import no_such_package")
    assert remedy in worker.start(function=function).finish()[1].message


def test_forks_do_not_disturb_the_run_or_outlive_its_process(worker):
    source = """
        for leave in (lambda: 9, sys.exit, lambda: trial.report(loss=9)):
            if os.fork() == 0:
                return leave()
            os.wait()
        trial.report(loss=subprocess.Popen(["sleep", "600"]).pid)
        os._exit(3)
    """
    [point], result = worker.function(source).finish()
    assert result.message == "exited with code 3"
    assert "not in a forked one" in result.output
    assert eventually(lambda: is_gone(int(point.metrics["loss"])))


def test_each_trial_starts_in_its_working_directory(worker):
    for _ in range(2):
        _, result = worker.function("print(os.getcwd()); os.chdir(trial.directory)").finish()
        assert Path(result.output).samefile(worker.folder)
