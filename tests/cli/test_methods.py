"""Several objectives, constraints, prior knowledge and warm starts under `halvard run`."""

import csv
import io
import json
import shutil

import pytest
from rich.console import Console

from halvard.cli.progress import Board
from halvard.local.folder import StudyFolder
from tests.cli import methods
from tests.cli.project import COMMAND, FOLDER, FUNCTION, Project, choices, manifest

FIRST = ".halvard/first"


@pytest.fixture(scope="module")
def first(tmp_path_factory: pytest.TempPathFactory) -> Project:
    project = Project(tmp_path_factory.mktemp("first"))
    project.program(methods.PROGRAM)
    project.study("first", **methods.FIRST)
    (project.path / "output").write_text(project.run().stdout)
    return project


@pytest.fixture
def second(first: Project, project: Project) -> Project:
    shutil.copytree(first.path / FIRST, project.path / FIRST)
    project.study(**methods.SECOND)
    return project


def read(project: Project, command: str) -> dict:
    return json.loads(project.halvard(command, FIRST, "-o", "json").stdout)


def test_a_study_uses_what_is_known_and_ends_with_a_feasible_front(first: Project) -> None:
    methods.check_first(read(first, "status")["status"], read(first, "trials"))
    output = (first.path / "output").read_text()
    assert "Trial 0 is infeasible: loss -1, speed 0, size 2" in output
    assert "Pareto front" in output


def test_tables_mark_the_best_the_front_and_the_infeasible(first: Project) -> None:
    status = read(first, "status")["status"]
    front = [str(result["trial"]) for result in status["front"]]

    header, *rows = map(str.split, first.halvard("trials", FIRST).stdout.splitlines())
    assert (header[2:5], rows[0][:5]) == (["loss", "speed", "size"], ["0", "Infeasible", "-1", "0", "2"])
    assert {row[1]: row[0] for row in rows if row[0] in "*+"} == dict.fromkeys(front, "+") | {front[0]: "*"}

    summary, table = first.halvard("status", FIRST).stdout.split("Pareto front\n")
    assert status["strategy"] in summary
    assert [line.split()[0] for line in table.splitlines()] == ["Trial", *front]

    rows = list(csv.DictReader(io.StringIO(first.halvard("trials", FIRST, "-o", "csv").stdout)))
    assert {row["number"] for row in rows if row["front"] == "true"} == set(front)
    assert [row["feasible"] for row in rows[:2]] == ["false", "true"]


def test_the_live_table_leads_with_the_best_feasible_trial(first: Project) -> None:
    folder, screen = StudyFolder(first.path / FIRST), Console(file=io.StringIO(), width=200, height=50)
    screen.print(Board(screen, folder.study(), folder.trials()))
    leader = screen.file.getvalue().splitlines()[2].split()
    assert leader[:2] == ["*", str(folder.study().status.best.trial)]


def test_a_killed_run_shows_the_same_best_and_front(first: Project, second: Project) -> None:
    path = second.path / FIRST / "study.json"
    stored = json.loads(path.read_text())
    stored["study"]["status"] |= {"phase": "Running", "best": None, "front": None}
    path.write_text(json.dumps(stored))
    shown, expected = read(second, "status")["status"], read(first, "status")["status"]
    assert (shown["phase"], shown["best"], shown["front"]) == ("Suspended", expected["best"], expected["front"])


def test_a_warm_start_begins_at_the_winners_and_outlives_its_source(first: Project, second: Project) -> None:
    second.run()
    methods.check_second(read(first, "status")["status"], second.read("trials"))

    shutil.rmtree(second.path / FIRST)
    second.study(**methods.SECOND, budget={"trials": 4}, handPicked=[{"new": 0.5}])
    second.run()
    assert second.read("trials")[3]["spec"]["params"]["new"] == 0.5


def test_a_source_folder_is_relative_to_the_manifest(first: Project, second: Project) -> None:
    spec = methods.SECOND | {"warmStart": [{"folder": f"../{FIRST}"}]}
    spec["trial"] = {"function": "train:main", "workingDir": ".."}
    (second.path / "studies").mkdir()
    (second.path / "studies/demo.yaml").write_text(json.dumps(manifest(**spec)))
    second.halvard("run", "studies/demo.yaml")
    methods.check_second(read(first, "status")["status"], second.read("trials"))


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"warmStart": [{"study": "frist"}]}, ".halvard/frist holds no study"),
        ({"warmStart": [{"folder": FOLDER}]}, "own folder"),
        ({"parameters": [methods.X | {"name": "y"}]}, "shares no parameter"),
        ({"parameters": choices("a", "b")}, "shares no parameter"),
    ],
)
def test_a_source_that_is_of_no_use_is_bad_input(second: Project, changes: dict, says: str) -> None:
    second.study(**methods.SECOND | changes)
    refusal = second.run(code=2).stderr
    assert says in refusal
    assert "remove it from spec.warmStart" in refusal
    assert not (second.path / FOLDER).exists()


def test_a_study_with_no_feasible_trial_fails_and_is_no_source(project: Project) -> None:
    project.study("first", constraints=[{"metric": "loss", "max": -1}])
    assert "No trial kept to the constraints" in project.run(code=1).stdout
    assert "within its constraints" in project.halvard("best", FIRST, code=1).stderr
    project.study(**methods.SECOND)
    assert "first has no result" in project.run(code=2).stderr


@pytest.mark.parametrize("trial", [FUNCTION, COMMAND], ids=["function", "command"])
def test_a_second_objective_may_come_apart_and_a_constrained_metric_last(project: Project, trial: dict) -> None:
    project.program("""
        import sys

        def main(trial):
            for epoch in range(1, 4):
                trial.report(step=epoch, loss=trial.params["x"])
                trial.report(step=epoch, speed=trial.params["x"] * epoch)
            return {"size": 1}

        if __name__ == "__main__":
            for epoch in range(1, 4):
                print(f"epoch={epoch} loss={sys.argv[1]}\\nspeed={float(sys.argv[1]) * epoch}")
            print("size=1")
    """)
    goals = {field: methods.FIRST[field] for field in ("objectives", "constraints")}
    project.study(**goals, trial=trial, fidelity={"name": "epoch", "max": 3})
    project.run()
    assert "Failed" not in [trial["status"]["phase"] for trial in project.read("trials")]
    best = project.read("status")["status"]["best"]
    assert best["metrics"].items() >= {"loss": best["params"]["x"], "speed": 3 * best["params"]["x"], "size": 1}.items()
