"""Studies with instances."""

import statistics
from collections import Counter

import numpy as np
import pytest

from halvard import Search
from halvard.api.cause import Cause
from tests.support.searching import MINIMIZE, counts, drive, restarted, spec


def folds(count=8, **rest):
    return spec(instances={"name": "fold", "values": list(range(count))}, **rest)


def noisy(job, step=None, seed=0):
    """Each fold has its own difficulty, and each run its own luck."""
    fold = job.params.get("fold", 0)
    return job.params["x"] + fold % 3 + np.random.default_rng([seed, job.trial, fold]).normal(0, 0.3)


def run(search, results):
    """Takes the next trial through these results, as far as it is let, and returns its record."""
    for result in results:
        job = search.ask()
        search.report(job.trial, None, result if isinstance(result, dict) else {"loss": result})
        search.finish(job.trial)
        if not search.history.records[job.trial].active:
            break
    return search.history.records[job.trial]


def test_without_racing_every_setting_runs_on_every_instance_in_order():
    search = Search(spec(scheduler="none", instances={"name": "data", "values": ["b", "a"]}, budget={"trials": 3}))
    jobs = drive(search, lambda job, step: {"loss": job.trial + job.instance, "size": 4 * job.instance})
    assert [(job.trial, job.params["data"], job.start, job.resource) for job in jobs] == [
        (trial, name, 0, None) for trial in range(3) for name in "ba"
    ]
    assert search.best.metrics == {"loss": 0.5, "size": 2} and search.best.params.keys() == {"x"}
    assert search.full_trainings == 3


def test_the_noise_is_the_standard_error_of_the_best_mean():
    search = Search(folds(5))
    run(search, [0.1, 0.2, 0.3, 0.4])
    assert search.best is None and search.history.noise() is None
    run(search, [0.5])
    assert search.history.noise() == restarted(search).history.noise() == pytest.approx(0.09487, abs=1e-5)
    drive(plain := Search(spec()))
    assert plain.history.noise() is None


def test_a_clear_loser_is_dropped_and_one_unlucky_instance_is_forgiven():
    search = Search(folds())
    run(search, [1, 5, 1, 5, 1, 5, 1, 5])
    run(search, [1.3, 4.7, 0.8, 5.2, 1.3, 4.8, 1.1, 5])
    loser = run(search, [3] * 8)
    assert (loser.phase, loser.resource, loser.cause.reason) == ("Pruned", 1, "Outperformed")
    unlucky = run(search, [1.2, 4.7, 0.9, 4.8, 0.7, 4.9, 0.9, 4.8])
    assert search.best.trial == unlucky.number
    assert search.history.levels == [1, 2, 4, 8]
    assert search.history.table().losses[2:, :2, 0].ravel() == pytest.approx([3, np.nan, 1.2, 2.95], nan_ok=True)


def test_an_infeasible_trial_beats_nobody_and_a_hopeless_one_is_dropped():
    search = Search(folds(4, constraints=[{"metric": "size", "max": 10}]))
    run(search, [{"loss": 0, "size": 20}] * 4)
    # Its first instance is over the limit, but its mean is not.
    feasible = run(search, [{"loss": 5, "size": size} for size in (11, 8, 8, 8)])
    assert search.best.trial == feasible.number
    assert run(search, [{"loss": 0, "size": size} for size in (41, 38, 38, 38)]).phase == "Pruned"


def test_with_two_objectives_only_a_dominated_trial_is_dropped():
    search = Search(folds(4, objectives=[*MINIMIZE, {"metric": "speed", "direction": "maximize"}]))
    results = [(1, 1), (2, 5), (3, 4), (3, 6)]
    phases = [run(search, [{"loss": loss, "speed": speed}] * 4).phase for loss, speed in results]
    assert phases == ["Succeeded", "Succeeded", "Pruned", "Succeeded"]


@pytest.mark.parametrize(("result", "reason"), [({"other": 1}, "MissingMetric"), (float("nan"), "Diverged")])
def test_one_bad_instance_fails_the_trial(result, reason):
    trial = run(Search(folds()), [1, result])
    assert (trial.phase, trial.cause.reason, trial.metrics) == ("Failed", reason, {"loss": 1})


def test_a_lost_run_repeats_only_its_instance():
    search = Search(folds(2))
    run(search, [1])
    search.report(search.ask().trial, None, {"loss": 99, "stale": 1})
    search.repeat(0, Cause("Evicted", ""))
    assert run(search, [3]).metrics == {"loss": 2}


@pytest.mark.parametrize("workers", [1, 3, 8])
@pytest.mark.parametrize("sampler", ["random", "auto"])
def test_the_budget_counts_all_instances_as_one_training(sampler, workers):
    search = Search(folds(5, sampler=sampler, budget={"fullTrainings": 8}))
    jobs = drive(search, noisy, workers)
    assert 35 < len(jobs) <= 40 and counts(search).keys() == {"Succeeded", "Pruned"}
    assert Counter(job.trial for job in jobs)[search.best.trial] == 5


def test_restarts_change_no_decision():
    whole, search = Search(folds()), Search(folds())
    for expected in drive(whole, noisy):
        search = restarted(search)
        assert search.ask() == expected
        search = restarted(search)
        search.report(expected.trial, None, {"loss": noisy(expected)})
        search.finish(expected.trial)
    assert search.done and search.best == whole.best and counts(search) == counts(whole)


def test_racing_picks_truly_better_settings_than_single_runs_at_equal_compute():
    def mean_regret(study):
        searches = [Search(study(seed)) for seed in range(20)]
        for seed, search in enumerate(searches):
            assert len(drive(search, lambda job, step, seed=seed: noisy(job, seed=seed))) <= 160
        return statistics.fmean(search.best.params["x"] for search in searches)

    racing = mean_regret(lambda seed: folds(seed=seed, budget={"fullTrainings": 20}))
    single = mean_regret(lambda seed: spec(seed=seed, budget={"trials": 160}))
    assert racing < 0.75 * single
