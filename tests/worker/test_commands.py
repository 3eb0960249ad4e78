import json
import math
import shutil
import sys

import pytest

from tests.worker.harness import eventually, is_gone, launcher, settled

EPOCHS = {"fidelity": "epoch", "resource": 9}


def test_numbers_are_read_whole_or_not_at_all(worker):
    lines = [f"loss={text}" for text in ["-2.5e-07", "1.e-3", ".5", "4096", "3E+2", "1,234.5"]]
    points, result = worker.start(command=["printf", r"%s\n", *lines]).finish()
    assert [value for _, value in settled(points)] == [-2.5e-7, 0.001, 0.5, 4096, 300]
    assert result.outcome == "finished"
    assert "warning: ignored loss=1,234.5" in result.output
    assert "warning: ignored loss=1,234.5" in worker.log()


def test_values_that_are_not_finite_are_passed_on(worker):
    points, _ = worker.start(command=["printf", r"loss=nan\nloss=-inf\nloss=0"]).finish()
    assert repr(settled(points)) == repr([(None, math.nan), (None, -math.inf), (None, 0.0)])


def test_the_names_that_did_appear_are_sent(worker):
    points, _ = worker.start(command=["echo", "9/9 - 1s - val_loss: 0.61 - val_loss_ema: 0.70"]).finish()
    assert [point.metrics for point in points] == [{"val_loss": 0.61, "val_loss_ema": 0.7}]


def test_output_is_live_and_a_stop_settles_nothing_more(worker):
    source = """
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(print("epoch=3 loss=0")))
        print("epoch=1 loss=0.6\\nepoch=2 loss=0.7\\nepoch=3")
        time.sleep(600)
    """
    worker.script(source, **EPOCHS)
    assert eventually(lambda: len(settled(worker.poll().points)) == 2)
    points, result = worker.stop().finish()
    assert (settled(points), result.outcome, result.prints_per_step) == ([(1, 0.6), (2, 0.7)], "stopped", 1)


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("stdbuf"), reason="needs stdbuf")
def test_a_c_programs_output_is_live(worker):
    worker.start(command=["sh", "-c", "(echo x=1; sleep 600) | sed s/x/loss/"])
    points = worker.poll().points
    worker.stop().finish()
    assert settled(points) == [(None, 1)]


def test_placeholders(worker):
    params = {"lr": 1e-5, "on": True, "name": "a b; $(lr) `id`"}
    arguments = ["$(lr)", "$(on)", "$(name)", "--momentum=$(momentum)", "$(epoch)", "$(trial.start)", "$(B)", "$(no)"]
    env = {"A": "$(trial.number)", "B": "$(A)/$(PYTHONUNBUFFERED)", "M": "$(momentum)", "D": "$(trial.directory)"}
    source = "import json; print(json.dumps([sys.argv[1:], os.getenv('M'), os.getenv('D'), sys.stdin.read()]))"
    worker.script(source, *arguments, params=params, inactive=["momentum"], env=env, number=7, start=3, **EPOCHS)
    worker.finish()
    filled = ["1e-05", "true", "a b; $(lr) `id`", "9", "3", "7/1", "$(no)"]
    assert json.loads(worker.log()) == [filled, None, worker.job.directory, ""]


def test_a_script_is_found_in_the_working_directory(worker, tmp_path):
    (tmp_path / "train").write_text("#!/bin/sh\necho loss=1\n")
    _, result = worker.start(command=["./train"], working_dir=str(tmp_path)).finish()
    assert "make it executable" in result.message
    (tmp_path / "train").chmod(0o755)
    points, _ = worker.start(command=["./train"], working_dir=str(tmp_path)).finish()
    assert settled(points) == [(None, 1)]


@pytest.mark.parametrize(
    ("fields", "reason", "message"),
    [
        ({"command": ["sh", "-c", "echo epoch=1 loss=1; exit 3"]}, "Crashed", "exited with code 3"),
        ({"command": ["sh", "-c", "kill -KILL $$$$"]}, "Crashed", "killed by SIGKILL"),
        ({"command": ["sh", "-c", "echo CUDA out of memory >&2; exit 1"]}, "OOMKilled", "more memory"),
        ({"command": ["sleep", "600"], "timeout": 0.05}, "TimedOut", "0.05 s"),
        ({"command": ["no-such-program"]}, "Crashed", "install it"),
        ({"command": ["python train.py"]}, "Crashed", "its own entry"),
        ({"command": ["true"], "working_dir": "/no/such/folder"}, "Crashed", "workingDir"),
        ({"command": ["true"], "directory": "/dev/null/trial"}, "Crashed", "/dev/null/trial"),
        ({"command": ["echo", "\0"]}, "Crashed", "null byte"),
    ],
)
def test_failures(worker, fields, reason, message):
    points, result = worker.start(**fields, **EPOCHS).finish()
    assert (result.outcome, result.reason, settled(points)) == ("failed", reason, [])
    assert message in result.message


def test_a_kill_that_the_kernel_counted_is_out_of_memory(new_worker, tmp_path):
    counters = tmp_path / "memory.events"
    counters.write_text("oom 0\noom_kill 4\n")
    worker = new_worker(launcher(failures___memory_counters=f"lambda: failures.Path({str(counters)!r})"))
    _, result = worker.start(command=["sh", "-c", "echo oom_kill 5 > memory.events; kill -KILL $$$$"]).finish()
    assert result.reason == "OOMKilled"


def test_at_a_pause_it_may_save_but_not_go_on(worker):
    pause = {"fidelity": "epoch", "resource": 1, "pauses": True, "prints_per_step": 1}
    _, result = worker.script("print('epoch=1 loss=1'); time.sleep(0.1); print('saved')", **pause).finish()
    assert (result.outcome, result.output) == ("finished", "epoch=1 loss=1\nsaved")
    points, result = worker.script("print('epoch=1 loss=1\\nepoch=2 loss=2'); time.sleep(600)", **pause).finish()
    assert (result.outcome, settled(points)) == ("finished", [(1, 1)])


def test_a_stop_after_the_end_changes_nothing(worker):
    ended = worker.start(command=["echo", "loss=1"]).finish()
    assert worker.stop().finish() == ended


def test_a_flood_that_ignores_sigterm_is_killed(new_worker):
    worker = new_worker(launcher(supervisor__GRACE_SECONDS=0.1))
    worker.start(command=["sh", "-c", "trap '' TERM; echo loss=1; yes noise-$(printf %0500d)"]).poll()
    assert worker.stop().finish()[1].outcome == "stopped"


@pytest.mark.parametrize("escape", ["None", "os.setsid()"] if sys.platform == "linux" else ["None"])
def test_a_grandchild_that_holds_the_pipe_is_killed(worker, escape):
    source = f"""
        ready, tell = os.pipe()
        if os.fork() == 0:
            {escape}
            print(f"loss={{os.getpid()}}")
            os.write(tell, b".")
            time.sleep(600)
        os.read(ready, 1)
    """
    points, result = worker.script(source).finish()
    assert result.outcome == "finished"
    assert eventually(lambda: is_gone(int(points[0].metrics["loss"])))
