"""Whole studies under `halvard run`."""

import json

from tests.cli.project import COMMAND, FOLDER, Project, choices

EPOCHS = {"name": "epoch", "min": 1, "max": 9}


def test_a_function_study_ends_with_its_best_trial(project: Project) -> None:
    project.study(budget={"trials": 6}, parallelism=2)
    output = project.run().stdout

    trials = project.read("trials")
    assert [trial["spec"]["number"] for trial in trials] == list(range(6))
    assert all(trial["status"]["metrics"] == {"loss": trial["spec"]["params"]["x"]} for trial in trials)
    best = min(trials, key=lambda trial: trial["spec"]["params"]["x"])
    assert project.read("best") == best
    assert project.read("status")["status"]["phase"] == "Succeeded"
    assert f"Best: trial {best['spec']['number']}" in output
    assert f"x: {best['spec']['params']['x']}" in output
    assert FOLDER in output
    assert not project.processes()


def test_a_command_gets_its_settings_and_environment(project: Project) -> None:
    project.program("""
        import os, sys
        print(os.environ["GREETING"], os.environ["X"], "from", sys.prefix)
        print(f"loss={sys.argv[1]}")
    """)
    env = [
        {"name": "WHO", "valueFrom": {"secretKeyRef": {"name": "people", "key": "first"}}},
        {"name": "GREETING", "value": "hello $(WHO)"},
        {"name": "X", "value": "$(x)"},
    ]
    project.study(trial=COMMAND | {"env": env}, parameters=choices(7))

    assert "Set WHO in your environment" in project.run(code=2).stderr
    project.run(WHO="world")
    assert "hello world 7 from" in project.halvard("logs", FOLDER, 0).stdout
    assert project.read("best")["status"]["metrics"]["loss"] == 7


def test_each_kind_of_failure_is_explained_and_the_study_goes_on(project: Project) -> None:
    project.program("""
        import sys, time
        kind = sys.argv[1]
        print("about to", kind)
        if kind == "crash":
            sys.exit(3)
        if kind == "hang":
            time.sleep(600)
        print({"diverge": "loss=nan", "mumble": "los=1", "work": "loss=1"}[kind])
    """)
    project.study(
        trial=COMMAND | {"timeout": "3s"},
        parameters=choices("crash", "diverge", "hang", "mumble", "work"),
        budget={"trials": 5},
        parallelism=2,
    )
    output = project.run().stdout

    statuses = {trial["spec"]["params"]["x"]: trial["status"] for trial in project.read("trials")}
    assert statuses.pop("work")["phase"] == "Succeeded"
    reasons = {kind: status["reason"] for kind, status in statuses.items()}
    assert reasons == {"crash": "Crashed", "diverge": "Diverged", "hang": "TimedOut", "mumble": "MissingMetric"}
    for kind, status in statuses.items():
        assert (status["phase"], status["attempt"]) == ("Failed", 1)
        assert f"about to {kind}" in status["message"]
        assert f"about to {kind}" in output


def test_the_failure_limit_fails_the_study(project: Project) -> None:
    project.program("def main(trial): raise ValueError('no such layer')")
    project.study(budget={"trials": 10, "failedTrials": 2})

    assert "no such layer" in project.run(code=1).stdout
    assert [trial["status"]["phase"] for trial in project.read("trials")] == ["Failed", "Failed"]
    assert project.read("status")["status"]["phase"] == "Failed"
    assert "no best" in project.halvard("best", FOLDER, code=1).stderr


def test_a_pruned_trial_is_shown_with_the_step_where_it_stopped(project: Project) -> None:
    project.program("""
        def main(trial):
            for epoch in range(trial.start, trial.resource):
                trial.report(step=epoch + 1, loss=trial.params["x"] + epoch)
    """)
    project.study(fidelity=EPOCHS, search={"sampler": "random", "scheduler": "asha"}, budget={"trials": 12})
    project.run()

    pruned = [trial["status"] for trial in project.read("trials") if trial["status"]["phase"] == "Pruned"]
    rows = [row for row in project.halvard("trials", FOLDER).stdout.splitlines() if "Pruned" in row]
    assert pruned
    assert all(f" at epoch {status['resource']})" in row for status, row in zip(pruned, rows, strict=True))
    assert project.read("best")["status"]["resource"] == 9  # although every early value is lower


def test_a_promoted_function_resumes_from_its_checkpoint(project: Project) -> None:
    project.program("""
        from pathlib import Path

        def main(trial):
            epochs = Path(trial.restored, "epochs").read_text() if trial.restored else ""
            for epoch in range(trial.start + 1, trial.resource + 1):
                epochs += str(epoch)
                with trial.checkpoint(epoch) as folder:
                    Path(folder, "epochs").write_text(epochs)
                trial.report(step=epoch, loss=trial.params["x"], history=int(epochs), start=trial.start)
    """)
    search = {"sampler": "random", "scheduler": "halving"}
    project.study(fidelity=EPOCHS | {"promotion": "resume"}, search=search, budget={"trials": 9}, parallelism=2)
    project.run()

    metrics = project.read("best")["status"]["metrics"]
    assert (metrics["history"], metrics["start"]) == (123456789, 3)


COUNTS_ITS_RUNS = """
    import pathlib, sys
    runs = pathlib.Path("runs.txt")
    runs.write_text(runs.read_text() + "1")
    print(f"epoch={sys.argv[2]} loss={sys.argv[1]} runs={len(runs.read_text())}")
"""
WITH_EPOCH = {"command": [*COMMAND["command"], "$(epoch)"]}


def test_hyperband_restarts_a_command_in_a_clean_folder(project: Project) -> None:
    project.program(COUNTS_ITS_RUNS)
    (project.path / "runs.txt").touch()
    search = {"sampler": "random", "scheduler": "hyperband"}
    project.study(trial=WITH_EPOCH, fidelity=EPOCHS, search=search, budget={"trials": 17}, parallelism=2)
    project.run()

    statuses = [trial["status"] for trial in project.read("trials")]
    assert [1, 3, 9] in [[rung["resource"] for rung in status["rungs"]] for status in statuses]
    assert {status["metrics"]["runs"] for status in statuses} == {1}


def test_a_command_keeps_its_folder_when_it_resumes(project: Project) -> None:
    project.program(COUNTS_ITS_RUNS)
    (project.path / "runs.txt").touch()
    search = {"sampler": "random", "scheduler": "halving"}
    project.study(trial=WITH_EPOCH, fidelity=EPOCHS | {"promotion": "resume"}, search=search, budget={"trials": 9})
    project.run()

    assert project.read("best")["status"]["metrics"]["runs"] == 3


def test_a_command_that_overwrites_a_model_harms_nobody(project: Project) -> None:
    project.program("""
        import pathlib, sys
        model = pathlib.Path("model.pt")
        assert model.read_text() == "the user's"
        model.write_text(sys.argv[1])
        print("loss=1")
    """)
    (project.path / "model.pt").write_text("the user's")
    project.study(trial=COMMAND, parallelism=2)
    project.run("--dir", "out/demo")

    assert (project.path / "model.pt").read_text() == "the user's"
    trials = json.loads(project.halvard("trials", "out/demo", "-o", "json").stdout)
    assert len(trials) == 3
    for trial in trials:
        work = project.path / f"out/demo/trials/{trial['spec']['number']}/work"
        assert {path.name: path.read_text() for path in work.iterdir()} == {
            "model.pt": str(trial["spec"]["params"]["x"])
        }


def test_a_raised_budget_reopens_the_study_and_a_new_direction_is_refused(project: Project) -> None:
    project.run()
    first = project.read("trials")

    project.study(budget={"trials": 5})
    project.run()
    trials = project.read("trials")
    assert (trials[:3], len(trials)) == (first, 5)

    project.study(budget={"trials": 5}, objectives=[{"metric": "loss", "direction": "maximize"}])
    before = project.files()
    assert "objectives" in project.run(code=2).stderr
    assert project.files() == before


def test_a_study_goes_on_when_nobody_reads_its_output(project: Project) -> None:
    with project.start("run", "study.yaml") as runner:
        runner.stdout.close()
        assert (runner.stderr.read(), runner.wait()) == ("", 0)
    assert project.read("status")["status"]["trials"]["succeeded"] == 3
