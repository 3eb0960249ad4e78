import os
import signal
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from halvard_trial import threads
from halvard_trial.mirror import of_slot
from halvard_trial.protocol import banner
from tests.worker.harness import MODULE, answers, eventually, free_ports, is_gone, launcher, settled

# The sleeper leaves both the trial's process group and its parent.
ORPHAN = """
sleeper = subprocess.check_output("setsid sleep 600 >/dev/null 2>&1 & echo $!", shell=True)
trial.report(sleeper=int(sleeper), host=os.getpid(), worker=os.getppid())
time.sleep(600)
"""
AS_PID_1 = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]


@pytest.fixture
def container(new_worker):
    """The first two of three slots. The third is never used."""
    with ExitStack() as held:

        def start(command=MODULE, **options):
            first = new_worker([*command, "--slots", "3"], port=free_ports(3), **options)
            assert eventually(lambda: answers(first.port + 2))
            return first, held.enter_context(first.slot(1))

        yield start


def pids(worker):
    [point] = worker.function(ORPHAN).poll().points
    return {name: int(pid) for name, pid in point.metrics.items()}


def test_a_stop_or_crash_in_one_slot_spares_the_other(container):
    one, two = container(launcher(supervisor__GRACE_SECONDS=0))
    spared, stopped = pids(one), pids(two)
    assert two.stop().finish()[1].outcome == "stopped"
    assert two.function("os.killpg(0, signal.SIGKILL)").finish()[1].reason == "Crashed"
    assert is_gone(stopped["sleeper"])
    assert not any(map(is_gone, spared.values()))
    assert one.poll(1, wait=0).result is None


def test_a_slots_death_ends_the_container(container):
    one, two = container(launcher(supervisor__FAREWELL_SECONDS=60))
    other = pids(one)
    [point] = two.script("print(f'loss={os.getppid()}'); time.sleep(600)").poll().points
    os.kill(int(point.metrics["loss"]), signal.SIGKILL)
    assert (one.finish()[1].outcome, one.process.wait()) == ("interrupted", 137)
    assert all(map(is_gone, other.values()))


def test_slots_do_not_outlive_their_parent(container):
    one, _ = container()
    family = pids(one)
    one.process.kill()
    assert eventually(lambda: all(map(is_gone, family.values())))


def test_as_pid_1_it_passes_sigterm_on(container):
    if subprocess.run(" ".join([*AS_PID_1, "true"]), shell=True, capture_output=True).returncode:
        pytest.skip("needs the right to make a PID namespace")
    slots = container([*AS_PID_1, *launcher(supervisor__FAREWELL_SECONDS=60)])
    for slot in slots:
        pids(slot)
    outer = slots[0].process
    os.kill(int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text()), signal.SIGTERM)
    assert [slot.finish()[1].outcome for slot in slots] == ["interrupted"] * 2
    assert outer.wait() == 0


def test_the_container_is_forgotten_only_once_every_slot_is(container):
    one, two = container(launcher(supervisor__IDLE_SECONDS=2))
    two.script("while not os.path.exists('go'): time.sleep(0.01)")
    time.sleep(2.5)
    assert one.poll().run is None
    (one.folder / "go").touch()
    assert (two.finish()[1].outcome, one.process.wait()) == ("finished", 0)


def test_each_line_of_a_shared_log_names_its_trial(container):
    one, two = container()
    one.script(
        "print('half', end=''); open('begun', 'w')\nwhile not os.path.exists('go'): time.sleep(0.01)\nprint('way')"
    )
    assert eventually((one.folder / "begun").exists)
    two.script("print('x' * 5000, end=''); open('go', 'w')").finish()
    one.finish()
    one.process.terminate()
    lines = one.process.stdout.readlines()
    assert b"[slot 0, trial 0] halfway\n" in lines
    assert b"".join(of_slot(lines, 0)).decode() == f"{banner(0)}\nhalfway\n"
    first, *rest = b"".join(of_slot(lines, 1)).decode().splitlines()
    assert (first, "".join(rest)) == (banner(1), "x" * 5000)


def test_slots_divide_the_threads_that_the_user_has_not_set(container):
    twelve_cores = launcher()
    twelve_cores[-1] = "from halvard_trial import threads; threads.cores = lambda: 12\n" + twelve_cores[-1]
    unset = [word for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS") for word in ("-u", name)]
    _, two = container(["env", *unset, *twelve_cores], env={"MKL_NUM_THREADS": "7"})
    points, _ = two.function(
        "return {name: int(os.environ[name + '_NUM_THREADS']) for name in ('OMP', 'MKL')}"
    ).finish()
    assert (settled(points, "OMP"), settled(points, "MKL")) == ([(None, 4)], [(None, 7)])


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_containers_cores_are_its_limit(tmp_path, monkeypatch, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(threads, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    assert threads.cores() == cores
