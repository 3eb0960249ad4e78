"""The benchmarks still run against the search, and measure what they say. Halvard's side only, at tiny sizes."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

from benchmarks import command, fronts, growth, knowledge, misleading, studies, suggestions, suite, training
from benchmarks.jobs import TrainingJob
from benchmarks.simulation import MODES, simulate
from benchmarks.studies import HALVARD


@pytest.mark.parametrize("resumable", [True, False])
@pytest.mark.parametrize("mode", MODES)
def test_a_simulated_study_is_scored_by_its_fully_trained_winner(mode, resumable):
    task = replace(misleading.task("optimum elsewhere", 0), resumable=resumable)
    outcome = simulate(task, HALVARD, mode, 3, seed=0)
    assert outcome.regret == pytest.approx(task.regret(task.final(outcome.ranking[0])))


def test_a_study_with_no_winner_has_a_regret_of_one():
    assert simulate(misleading.task("ranks reversed", 0), HALVARD, "resume", 0.5, seed=0).regret == 1


@pytest.mark.parametrize("name", misleading.CURVES)
def test_the_first_epoch_misleads(name):
    task = misleading.task(name, 0)
    curves = np.array([task.losses(params, [1, task.full]) for params in studies.random_settings(task.parameters, 200)])
    assert spearmanr(*curves.T).statistic < 0


@pytest.mark.parametrize("name", suggestions.FUNCTIONS)
def test_suggestions_are_timed_on_functions_whose_least_value_is_zero(name):
    assert suggestions.FUNCTIONS[name][0](np.zeros(suggestions.DIMENSIONS)) == pytest.approx(0, abs=1e-4)
    assert min(suggestions.measure(HALVARD, name, 5, seed=0)) > 0


@pytest.mark.parametrize("name", fronts.PROBLEMS)
def test_hypervolume_does_not_shrink_with_more_trials(name):
    early, late = fronts.volumes(HALVARD, name, [2, 6], seed=0)
    assert -1e-9 <= early <= late + 1e-9


def test_only_a_task_with_a_sibling_gets_a_related_study():
    names = ["pair/a", "pair/b", "single/a"]
    tasks = [replace(misleading.task("ranks reversed", seed), name=name) for seed, name in enumerate(names)]
    pools = {task.name: sorted(studies.random_settings(task.parameters, 9), key=task.final) for task in tasks}
    results = list(knowledge.measure(tasks, pools, "none", 4, seed=0))
    assert [task.name for name, task, *_ in results if name == "Related study at 2"] == names[:2]
    assert [task.name for name, task, *_ in results if name == "Bad prior at 5"] == names


def test_training_counts_only_full_trainings_within_the_budget(monkeypatch):
    def timed_steps(job, params, seed):
        return ((1.0, params["x0"] / 10 + 1 / step) for step in range(1, job.full + 1))

    monkeypatch.setattr(training, "timed_steps", timed_steps)
    job = TrainingJob(None, 9, studies.cube(1))
    assert len(training.tune(job, HALVARD, 8.5, seed=0)) == 1
    moment, loss = training.tune(job, HALVARD, 40, seed=0)[-1]
    assert 9 <= moment <= 40
    assert 1 / 9 <= loss <= 1 / 9 + 0.1


def test_the_time_to_reach_a_target_goes_by_the_mean_over_runs():
    runs = [[(0, 4), (1, 1)], [(0, 4), (2, 3), (5, 1)]]
    assert [training.time_to_reach(target, runs) for target in (2, 1, 0)] == [2, 5, math.inf]


def test_tables_give_standard_errors_over_seeds(capsys):
    scores = [suite.Score("a/1", 0, 0), suite.Score("b/1", 0, 2), suite.Score("a/1", 1, 2), suite.Score("b/1", 1, 4)]
    command.show("Regret", {"Halvard": suite.by_scenario(scores)}, digits=0)
    assert " ".join(capsys.readouterr().out.split()).endswith("Halvard 2 ± 1 1 ± 1 3 ± 1")


def test_growth_has_a_study_for_every_scheduler(tmp_path):
    figures = {name: measure(4) for name, _, _, measure in growth.schedulers(tmp_path)}
    assert {"`pbt`", "`racing`, two objectives", "`asha`, `resume`"} <= figures.keys()
    assert min(figures.values()) > 0
