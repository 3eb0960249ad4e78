import sys
import zipfile
from pathlib import Path

import prometheus_client
import pytest

import halvard_trial
from halvard_trial.protocol import banner
from tests.worker.harness import eventually, free_ports, is_gone, launcher, settled

FAMILY = ["sh", "-c", "sleep 600 & echo loss=$! && wait"]


def test_sigterm_interrupts_the_run_and_keeps_its_points(new_worker):
    worker = new_worker(launcher(supervisor__FAREWELL_SECONDS=60))
    worker.start(command=FAMILY).poll()
    worker.process.terminate()
    [point], result = worker.finish()
    assert (result.outcome, worker.process.wait()) == ("interrupted", 0)
    assert eventually(lambda: is_gone(int(point.metrics["loss"])))


def test_an_idle_worker_exits_on_sigterm(new_worker):
    worker = new_worker()
    worker.process.terminate()
    assert worker.process.wait() == 0


@pytest.mark.parametrize("how", ["its parent dies", "it is killed"])
def test_nothing_is_left_when(new_worker, how):
    worker = new_worker()
    [point] = worker.start(command=FAMILY).poll().points
    if how == "it is killed":
        worker.process.kill()
    else:
        worker.process.stdin.close()
        worker.process.stdin = None
    assert worker.process.stdout.read() == b""
    assert eventually(lambda: is_gone(int(point.metrics["loss"])))


def test_a_forgotten_worker_exits(new_worker):
    assert new_worker(launcher(supervisor__IDLE_SECONDS=0.05)).process.wait() == 0


def test_a_pods_log_mirrors_each_run(new_worker):
    worker = new_worker(port=free_ports(1))
    worker.start(command=["printf", r"\033[1mone"]).finish()
    worker.function("print('two', file=sys.stderr)").finish()
    worker.process.terminate()
    assert worker.process.stdout.read().decode() == f"{banner(0)}\n\x1b[1mone\n{banner(1)}\ntwo\n"


def test_the_zip_and_the_users_modules_keep_out_of_each_others_way(new_worker, tmp_path):
    with zipfile.ZipFile(tmp_path / "worker.zip", "w") as bundle:
        bundle.writestr("__main__.py", "from halvard_trial.__main__ import main; main()")
        for package in (halvard_trial, prometheus_client):
            root = Path(package.__path__[0])
            for file in root.rglob("*.py"):
                bundle.write(file, file.relative_to(root.parent))
    for name in ("random", "json", "select", "typing"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('this is not the standard library')")
    (tmp_path / "prometheus_client.py").write_text("OURS = 7")
    worker = new_worker([sys.executable, "-S", "worker.zip"], env={"PYTHONPATH": str(tmp_path)})
    points, result = worker.function("import prometheus_client; return prometheus_client.OURS").finish()
    assert (settled(points), result.output) == ([(None, 7)], "")
