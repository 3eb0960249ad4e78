"""Populations and instances under `halvard run`."""

import pytest

from tests.cli.project import FOLDER, Project
from tests.support import lineage

FUNCTION = {"function": "train:main"}
COMMAND = {"command": ["python", "train.py", "$(x)", "$(epoch)", "$(trial.directory)"]}
# Once, after a child has saved its first step, its worker dies.
EVICTION = """
    if len(rates) == 3 and rates[0] != rate and not (evicted := model.parents[1] / "evicted").exists():
        import os
        evicted.touch()
        os.kill(os.getppid(), 9)
        os._exit(0)
"""


@pytest.mark.parametrize(("source", "trial"), [(lineage.FUNCTION, FUNCTION), (lineage.COMMAND + EVICTION, COMMAND)])
def test_a_child_has_its_donors_weights_and_a_new_rate(project: Project, source, trial):
    project.program(source)
    project.study(trial=trial, **lineage.POPULATION)
    project.run()
    trials = project.read("trials")
    lineage.check_population(trials, project.read("status")["status"]["best"], project.path / FOLDER / "trials")
    assert [trial["status"]["attempt"] for trial in trials].count(2) == (trial is COMMAND)


@pytest.mark.parametrize("trial", [FUNCTION, COMMAND])
def test_a_program_that_saves_nothing_is_told_so(project: Project, trial):
    project.program("def main(trial): return 1\nprint('loss=1')")
    project.study(trial=trial, **lineage.POPULATION)
    assert "saved no checkpoint at step 2" in project.run(code=1).stdout
    assert {trial["status"]["reason"] for trial in project.read("trials")} <= {"NoCheckpoint", "TooManyFailures"}


def test_a_function_starts_clean_on_each_instance(project: Project):
    project.program(lineage.ON_A_FOLD)
    project.study(**lineage.FOLDS)
    project.run()
    best = project.read("status")["status"]["best"]
    lineage.check_folds(project.read("trials"), best)
    assert (project.path / FOLDER / f"trials/{best['trial']}/output.log").read_text().split()[2::3] == [
        "30",
        "10",
        "20",
    ]


def test_a_command_starts_clean_on_each_instance(project: Project):
    project.program("""
        import os, sys
        for folder in (".", sys.argv[2]):
            open(f"{folder}/model", "x").close()
        print(f"loss={float(sys.argv[1]) + int(os.environ['FOLD'])}")
    """)
    command = ["python", "train.py", "$(x)", "$(trial.directory)"]
    project.study(trial={"command": command, "env": [{"name": "FOLD", "value": "$(fold)"}]}, **lineage.FOLDS)
    project.run()
    lineage.check_folds(project.read("trials"), project.read("status")["status"]["best"])
