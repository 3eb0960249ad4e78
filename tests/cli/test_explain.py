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


def test_with_two_objectives_it_names_the_ends_of_the_front(project):
    project.program("def main(trial): return {'loss': trial.params['x'], 'cost': 1 - trial.params['x']}")
    objectives = [{"metric": name, "direction": "minimize"} for name in ("loss", "cost")]
    project.study(objectives=objectives, parameters=floats("x"), budget={"trials": 3}, search={"sampler": "random"})
    project.run()
    cheapest = max(project.read("trials"), key=lambda trial: trial["spec"]["params"]["x"])["spec"]["number"]
    assert f"Best cost: trial {cheapest}, with loss=" in project.halvard("explain", FOLDER).stdout
