"""Steering a local run through the real command line."""

import json
import subprocess
import sys

import pytest

from halvard.local.folder import StudyFolder
from halvard.studies import open_study
from tests.cli.project import COMMAND, FOLDER, FUNCTION
from tests.support.cluster import eventually

# Trial 0 waits at a gate, and then needs a file of the project, which a command finds in its own workspace.
GATED = """
import os, pathlib, sys, time
home = pathlib.Path(os.environ["HALVARD_TEST_PROJECT"])

def work(x):
    first = not (home / "starts").exists()
    with open(home / "starts", "a") as starts:
        print(x, file=starts)
    while first and not (home / "go").exists():
        time.sleep(0.05)
    assert pathlib.Path("study.yaml").exists()
    return x

def main(trial):
    return work(trial.params["x"])

if __name__ == "__main__":
    print(f"loss={work(float(sys.argv[1]))}")
"""


@pytest.mark.parametrize("trial", [FUNCTION, COMMAND], ids=["function", "command"])
def test_a_run_takes_a_prior_and_a_pick_and_keeps_its_running_trial(project, trial):
    project.program(GATED)
    project.study(trial=trial)
    folder = StudyFolder(project.path / FOLDER)

    def observed(generation):
        eventually(lambda: folder.study().status.observed_generation == generation, timeout=60, interval=0.05)

    with project.start("run", "study.yaml") as run:
        eventually((project.path / "starts").exists, interval=0.05)
        said = project.halvard("steer", FOLDER, "--prior", "x=0.25:high", "--try", "x=0.75").stdout
        assert "high confidence" in said
        observed(2)
        open_study(folder.path).edit([{"op": "replace", "path": "/spec/budget/trials", "value": 4}])
        observed(3)
        (project.path / "go").touch()
        output = run.communicate(timeout=60)[0]

    assert run.returncode == 0, output
    assert "spec.budget.trials is 4" in output
    trials = folder.trials()
    assert [(each.status.phase, each.status.attempt) for each in trials] == [("Succeeded", 1)] * 4
    assert [each.spec.params["x"] for each in trials[1:3]] == [0.75, 0.25]
    assert len((project.path / "starts").read_text().split()) == 4
    assert not project.processes()
    assert not (folder.trial_directory(0) / "work/study.yaml").exists()


def test_steering_waits_for_the_next_run_which_says_what_the_manifest_lacks(project):
    project.run()
    assert "x is never 7" in project.halvard("steer", FOLDER, "--try", "x=7", code=2).stderr
    before = project.files()
    assert "kubectl patch" in project.halvard("steer", FOLDER, "--try", "x=0.5", "--print").stdout
    assert project.files() == before

    assert "not running" in project.halvard("steer", FOLDER, "--try", "x=0.5", "--try", "x=0.125").stdout
    assert open_study(project.path / FOLDER).study().status.phase == "Succeeded"
    project.study(budget={"trials": 5})
    assert 'spec.handPicked is [{"x": 0.5}, {"x": 0.125}]' in " ".join(project.run().stdout.split())
    assert [trial.spec.params["x"] for trial in open_study(project.path / FOLDER).trials()[3:]] == [0.5, 0.125]

    program = f"""
import json, sys
from halvard.cli import main
main(["status", {FOLDER!r}], standalone_mode=False)
print(json.dumps([name for name in ("numpy", "kubernetes") if name in sys.modules]))"""
    ran = subprocess.run([sys.executable, "-c", program], cwd=project.path, capture_output=True, text=True, check=True)
    assert json.loads(ran.stdout.splitlines()[-1]) == []
