"""`halvard explain` on a study that really ran."""

import pytest

from benchmarks.known import floats
from tests.cli.project import FOLDER


def test_it_explains_in_words_and_as_json(project):
    project.program("def main(trial): return trial.params['x'] + 2 * trial.params['y']")
    project.study(parameters=floats("x y idle"), budget={"trials": 30})
    project.run()
    assert project.read("explain")["importance"] == pytest.approx({"y": 0.8, "x": 0.2, "idle": 0}, abs=0.02)
    words = project.halvard("explain", FOLDER).stdout
    assert "y: 80%." in words and "idle makes almost no difference" in words
    assert "choose from loss" in project.halvard("explain", FOLDER, "--metric", "los", code=2).stderr


def test_with_too_few_trials_it_says_so(project):
    project.run()
    assert project.halvard("explain", FOLDER).stdout.startswith("Too few trials to explain loss: 3 have a result")
