"""Imported studies, run to the end."""

import json
from pathlib import Path

from tests.cli.project import Project
from tests.katib.experiments import RATE, algorithm, experiment, job, listed

P0, P1 = "${trialParameters.p0}", "${trialParameters.p1}"


def run(folder: Path, program: str, body: dict) -> list[dict]:
    project = Project(folder)
    project.program(program)
    (folder / "experiment.json").write_text(json.dumps(body))
    (folder / "study.yaml").write_text(project.halvard("import", "katib", "experiment.json").stdout)
    project.run()
    return project.read("trials")


def test_median_stopping_counts_reports_and_values_arrive_as_spelt(tmp_path: Path) -> None:
    program = """
        import os, sys, time
        assert sys.argv[2:] == ["two words", "1e-3"] and os.environ["PRICE"] == "$5"
        for loss in (3, 1, 2) if sys.argv[1] != "6" else [9] * 50:
            print(f"loss = {loss}", flush=True)
            time.sleep(loss == 9)
    """
    container = {
        "command": [f"python train.py {P0}"],
        "args": ["'two words'", P1],
        "env": [{"name": "PRICE", "value": "$$5"}],
    }
    body = experiment(
        job(container),
        algorithm=algorithm("grid"),
        earlyStopping=algorithm("medianstop", start_step=2),
        parameters=[listed("x", *"123456"), listed("y", "1e-3")],
        parallelTrialCount=1,
    )
    trials = {trial["spec"]["params"]["x"]: trial["status"] for trial in run(tmp_path, program, body)}
    assert trials.pop(6)["phase"] == "Pruned"
    assert [(status["phase"], status["metrics"]["loss"]) for status in trials.values()] == [("Succeeded", 1)] * 5


def test_pbt_runs_the_program_once_a_generation_on_its_checkpoint(tmp_path: Path) -> None:
    program = """
        import pathlib, sys
        model = pathlib.Path(sys.argv[2], "model")
        rounds = len(model.read_text()) + 1 if model.exists() else 1
        model.write_text("x" * rounds)
        print(f"loss=50\\nloss={float(sys.argv[1]) - rounds} rounds={rounds}")
    """
    body = experiment(
        job({"command": ["python", "train.py", P0, "/mnt/checkpoints/"]}),
        algorithm=algorithm("pbt", n_population=2, suggestion_trial_dir="/mnt/checkpoints"),
        parameters=[RATE],
    )
    trials = run(tmp_path, program, body)
    assert [t["status"]["metrics"]["rounds"] for t in trials if t["status"]["phase"] == "Succeeded"] == [3, 3]
    assert any("parent" in trial["spec"] for trial in trials)
