"""Halvard's own exports, imported again."""

import csv
import io

from tests.cli.project import FOLDER, Project, choices

AWKWARD = ["fails", "=1+1", "-O2", "a;=1+1", "'quoted", " é,\n@x", "\x1b[2Jwiped", -1.5, "", False]
PROGRAM = """
    def main(trial):
        if trial.number == 0:
            trial.report(loss=-100)
            raise RuntimeError
        return {"loss": -trial.number / 7, "size;=1+1": 1}
"""


def test_every_export_gives_back_the_exact_settings_best_first(importer):
    project = Project(importer.folder)
    parameters = [*choices(*AWKWARD), {"name": "loss", "type": "float", "min": -1e-7, "max": 1e-7}]
    picks = [{"x": value} for value in AWKWARD]
    project.program(PROGRAM)
    project.study(parameters=parameters, handPicked=picks, budget={"trials": len(AWKWARD)})
    project.run()
    expected = [trial["spec"]["params"] for trial in reversed(project.read("trials")[1:])]

    assert importer.settings(project.path / FOLDER, parameters=parameters) == expected
    for command, count in (("best", 1), ("trials", len(expected))):
        for form in ("json", "csv"):
            export = project.halvard(command, FOLDER, "-o", form).stdout
            assert importer.settings(export.encode(), parameters=parameters) == expected[:count]
    rows = list(csv.DictReader(io.StringIO(export)))
    assert (rows[7]["params.x"], rows[7]["score"], rows[7]["metrics.size;'=1+1"]) == ("-1.5", "-1.0", "1.0")


def test_after_edits_the_export_marks_what_is_set_aside_and_revisions_are_not_mixed(importer):
    project = Project(importer.folder)
    project.program("def main(trial): return {'loss': trial.number}\nother = main")
    for function, values in (("main", [1]), ("other", [2, 3]), ("other", [3])):
        picks, trial = [{"x": value} for value in values], {"function": f"train:{function}"}
        project.study(parameters=choices(*values, 9), handPicked=picks, budget={"trials": len(values)}, trial=trial)
        project.run()
    exports = [project.halvard("trials", FOLDER, "-o", form).stdout for form in ("json", "csv")]
    marks = [(row["params.x"], row["setAside"]) for row in csv.DictReader(io.StringIO(exports[1]))]
    assert marks == [("1", "false"), ("2", "true"), ("3", "false")]
    for source in (project.path / FOLDER, *(export.encode() for export in exports)):
        assert importer.settings(source, parameters=choices(1, 2, 3)) == [{"x": 2}, {"x": 3}]
        assert "1 from before revision 2" in importer.notes
        assert "setAside" not in importer.notes
