"""What the reading commands print, for a study full of awkward text."""

import csv
import io
import os
import pty
import subprocess
import sys

import pytest

from tests.cli.project import FOLDER, HALVARD, Project, choices

AWKWARD = ["=1+1", "@SUM(A1)", "[/bold]:smile:", "\x1b[2Jwiped"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory: pytest.TempPathFactory) -> Project:
    project = Project(tmp_path_factory.mktemp("finished"))
    project.program("""
        def main(trial):
            print("10%\\r100%\\n\\x1b]0;title\\x07\\x1b[31mred\\x1b[0m [bold]")
            return {"loss": -2.5}
    """)
    parameters = [*choices(*AWKWARD), {"name": "loss", "type": "categorical", "values": ["hinge"]}]
    project.study(parameters=parameters, budget={"trials": 4})
    project.run()
    return project


def test_csv_holds_no_formula_and_keeps_a_parameter_apart_from_a_metric(finished: Project) -> None:
    rows = list(csv.DictReader(io.StringIO(finished.halvard("trials", FOLDER, "-o", "csv").stdout)))
    assert {row["params.x"] for row in rows} == {"'=1+1", "'@SUM(A1)", "[/bold]:smile:", "wiped"}
    assert {(row["params.loss"], row["metrics.loss"]) for row in rows} == {("hinge", "-2.5")}


@pytest.mark.parametrize("command", ["best", "status"])
def test_best_and_status_are_one_row_of_csv(finished: Project, command: str) -> None:
    (row,) = csv.DictReader(io.StringIO(finished.halvard(command, FOLDER, "-o", "csv").stdout))
    assert (row["phase"], row["score"]) == ("Succeeded", "-2.5")


def test_json_keeps_values_exactly(finished: Project) -> None:
    assert {trial["spec"]["params"]["x"] for trial in finished.read("trials")} == set(AWKWARD)


def test_a_table_interprets_no_markup_and_passes_on_no_escape(finished: Project) -> None:
    table = finished.halvard("trials", FOLDER).stdout
    assert "x=[/bold]:smile:" in table
    assert "x=wiped" in table
    assert "\x1b" not in table


def test_logs_are_plain_text(finished: Project) -> None:
    assert finished.halvard("logs", FOLDER, 1).stdout == "100%\nred [bold]\n"
    assert "no trial 9" in finished.halvard("logs", FOLDER, 9, code=2).stderr


def test_a_terminal_gets_the_live_table(finished: Project) -> None:
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "100", "LINES": "30"}
    with subprocess.Popen([HALVARD, "run", "study.yaml"], cwd=finished.path, env=env, stdout=terminal) as runner:
        shown = b""
        while b"results and logs" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert runner.returncode == 0
    assert b"x=[/bold]:smile:" in shown
    assert b"100%" in shown
    assert b"\x1b[2J" not in shown


@pytest.mark.parametrize("options", [("-o", "table"), ("-o", "json"), ("-o", "csv")])
def test_a_closed_pipe_is_no_error(finished: Project, options: tuple[str, ...]) -> None:
    with finished.start("trials", FOLDER, *options) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.parametrize("args", [["--help"], ["status", FOLDER]])
def test_quick_commands_import_nothing_heavy(finished: Project, args: list[str]) -> None:
    command = [sys.executable, "-X", "importtime", "-m", "halvard", *args]
    report = subprocess.run(command, cwd=finished.path, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint({"aiohttp", "kubernetes", "numpy", "scipy"})
