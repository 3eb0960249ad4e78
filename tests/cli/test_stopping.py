"""Stopping a local study, gently or not, and carrying on."""

import os
import signal
import sys

import pytest

from tests.cli.project import COMMAND, FOLDER, FUNCTION, Project
from tests.support.cluster import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")

HANGS_IN_TRIAL_2 = """
    import os, pathlib, subprocess, sys, time

    def train(number):
        home = pathlib.Path(os.environ["HALVARD_TEST_PROJECT"])
        if number == 2 and not (home / "go").exists():
            loader = subprocess.Popen(["sleep", "600"])
            print("waiting", flush=True)
            (home / "waiting").touch()
            while not (home / "go").exists():
                time.sleep(0.05)
            loader.kill()
        print(f"loss={number}")
        return number

    def main(trial):
        return train(trial.number)

    if __name__ == "__main__":
        train(int(sys.argv[2]))
"""
NUMBERED_COMMAND = {"command": [*COMMAND["command"], "$(trial.number)"]}


def phases(project: Project) -> list[str]:
    return [trial["status"]["phase"] for trial in project.read("trials")]


def wait_for_trial_2(project: Project) -> None:
    eventually((project.path / "waiting").exists)
    eventually(lambda: phases(project) == ["Succeeded", "Succeeded", "Running"])


@pytest.mark.parametrize(
    ("trial", "stop", "code"),
    [
        (FUNCTION, signal.SIGINT, 130),
        (NUMBERED_COMMAND, signal.SIGTERM, 143),
        (FUNCTION, signal.SIGKILL, -9),
        (NUMBERED_COMMAND, signal.SIGKILL, -9),
    ],
)
def test_a_stopped_run_leaves_no_process_and_carries_on(project: Project, trial: dict, stop: int, code: int) -> None:
    project.program(HANGS_IN_TRIAL_2)
    project.study(trial=trial, budget={"trials": 4})
    with project.start("run", "study.yaml") as runner:
        wait_for_trial_2(project)
        os.killpg(runner.pid, stop)  # the whole group, as a terminal does
        stdout, stderr = runner.communicate()
    assert (runner.returncode, stderr) == (code, "")
    assert stop == signal.SIGKILL or "run the same command again" in stdout
    eventually(lambda: not project.processes(), timeout=30)

    before, status = project.read("trials"), project.read("status")["status"]
    assert [trial["status"]["phase"] for trial in before] == ["Succeeded", "Succeeded", "Pending"]
    assert (status["phase"], status["trials"]["running"], status["best"]["trial"]) == ("Suspended", 0, 0)

    (project.path / "go").touch()
    project.run()
    after = project.read("trials")
    assert [trial["status"]["phase"] for trial in after] == ["Succeeded"] * 4
    assert (after[:2], after[2]["spec"]) == (before[:2], before[2]["spec"])


def test_a_running_study_refuses_a_second_run_and_can_be_followed(project: Project) -> None:
    project.program(HANGS_IN_TRIAL_2)
    with project.start("run", "study.yaml") as runner:
        wait_for_trial_2(project)
        assert "already running" in project.run(code=2).stderr
        assert project.read("status")["status"]["phase"] == "Running"

        with project.start("logs", FOLDER, "--follow") as follower:
            assert follower.stdout.readline() == "waiting\n"
            (project.path / "go").touch()
            assert (follower.stdout.read(), follower.wait()) == ("loss=2\n", 0)
        assert runner.wait() == 0


@pytest.mark.parametrize("trial", [FUNCTION, NUMBERED_COMMAND])
def test_a_killed_worker_is_not_the_fault_of_its_trial(project: Project, trial: dict) -> None:
    project.program(HANGS_IN_TRIAL_2)
    project.study(trial=trial, budget={"trials": 3, "failedTrials": 1})
    with project.start("run", "study.yaml") as runner:
        wait_for_trial_2(project)
        (project.path / "waiting").unlink()
        os.kill(int(project.read("trials")[2]["status"]["worker"].removeprefix("pid-")), signal.SIGKILL)
        eventually((project.path / "waiting").exists)
        (project.path / "go").touch()
        assert runner.wait() == 0

    status = project.read("trials")[2]["status"]
    assert (status["phase"], status["attempt"]) == ("Succeeded", 2)
    eventually(lambda: not project.processes(), timeout=30)


def test_a_folder_that_cannot_be_written_stops_the_run_with_a_sentence(project: Project) -> None:
    project.program(f"""
        import os

        def main(trial):
            os.rename("{FOLDER}/records", "moved")
            return 1
    """)
    assert "records" in project.run(code=2).stderr
    assert not project.processes()
