"""Edits to a manifest between runs in one folder."""

import json

from tests.cli.project import FOLDER, Project, choices


def test_bounds_then_a_new_program_then_a_new_objective(project: Project) -> None:
    project.program("""
        def main(trial): return trial.params['x']
        def worse(trial): return trial.params['x'] + 100
    """)
    publish = {"configMap": "best"}

    def published() -> dict[str, str]:
        return json.loads((project.path / FOLDER / "published.json").read_text())["data"]

    project.study(parameters=choices(1, 2, 3), publish=publish)
    project.run()
    assert published()["x"] == "1"

    project.study(parameters=choices(2, 3, 4), publish=publish, budget={"trials": 4})
    project.run()
    assert published()["x"] == "2"
    assert project.halvard("trials", FOLDER).stdout.count("Set aside") == 1

    project.study(parameters=choices(2, 3, 4), publish=publish, budget={"trials": 1}, trial={"function": "train:worse"})
    assert "starts revision 2" in project.run().stdout
    summary = {"trial": 4, "revision": 2, "params": {"x": 2}, "metrics": {"loss": 102}, "score": 102}
    assert json.loads(published()["trial.json"]) == summary
    assert project.read("best")["metadata"]["labels"]["halvard.dev/revision"] == "2"
    assert "Revision" in project.halvard("trials", FOLDER).stdout

    project.study(objectives=[{"metric": "loss", "direction": "maximize"}])
    assert "warmStart" in project.run(code=2).stderr

    # The first revision's scores are lower, but only the second's count for a warm start.
    project.study("next", parameters=choices(1, 2, 3, 4), warmStart=[{"study": "demo"}], budget={"trials": 1})
    assert "x=2" in project.run().stdout


def test_an_edited_script_is_refused_until_it_has_a_revision_of_its_own(project: Project) -> None:
    project.program("def main(trial): return 1")
    project.study(budget={"trials": 1})
    project.run()
    project.program("def main(trial): return 20")
    assert "train.py changed after trials were scored" in project.run(code=2).stderr
    assert project.read("status")["status"]["phase"] == "Succeeded"

    project.study(budget={"trials": 1}, trial={"function": "train:main", "env": [{"name": "VERSION", "value": "2"}]})
    project.run()
    assert project.read("best")["status"]["score"] == 20
