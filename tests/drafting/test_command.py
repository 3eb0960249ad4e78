"""`halvard draft`, as a user runs it."""

from pathlib import Path

import pytest

from benchmarks import drafts
from tests.cli.project import Project
from tests.drafting.drafts import LR
from tests.support.local import run_here

TYPICAL = """
    import argparse
    parser = argparse.ArgumentParser()
    parser.add_argument("--lr", type=float, default=0.01)
    parser.add_argument("--epochs", type=int, default=3)
    args = parser.parse_args()
    for epoch in range(args.epochs):
        print(f"epoch {epoch} val loss {abs(args.lr - 0.05) + 1 / (epoch + 1):.6f} train loss {0 * epoch}")
"""


def test_a_draft_runs_as_it_is_from_another_folder(tmp_path: Path):
    project = Project(tmp_path)
    project.program(TYPICAL)
    (tmp_path / "train.py").rename(tmp_path / "My $(lr) Run.py")
    (tmp_path / "studies").mkdir()
    project.halvard("draft", "My $(lr) Run.py", "-o", "studies/study.yaml", HALVARD_LLM_URL="")

    trials = run_here(tmp_path / "studies/study.yaml", tmp_path / "study")

    assert trials[0]["spec"]["params"] == {"lr": 0.01}
    assert {trial["status"]["phase"] for trial in trials} <= {"Succeeded", "Pruned"}
    finished = next(trial for trial in trials if trial["status"]["phase"] == "Succeeded")
    assert finished["status"]["curve"]["steps"] == [1, 2, 3]
    assert finished["status"]["score"] == pytest.approx(abs(finished["spec"]["params"]["lr"] - 0.05) + 1 / 3, abs=1e-5)


def test_it_runs_nothing_and_overwrites_nothing(tmp_path: Path):
    project = Project(tmp_path)
    project.program(f"open('ran', 'w')\n{LR}")
    before = project.files()

    assert "--lr=$(lr)" in project.halvard("draft", "train.py", "--no-model", HALVARD_LLM_URL="nonsense").stdout
    assert "--no-model" in project.halvard("draft", "train.py", code=2, HALVARD_LLM_URL="nonsense").stderr
    assert "train.py exists" in project.halvard("draft", "train.py", "-o", "train.py", code=2).stderr
    assert project.files() == before


def test_the_benchmark_drafts_and_runs_a_script(tmp_path: Path):
    assert drafts.drafted("kernel", tmp_path / "kernel.yaml", "--no-model")["right objective"]
    assert drafts.best(tmp_path / "kernel.yaml", trials=1, seed=0) == pytest.approx(0.5246, abs=1e-3)
