"""What counts as a result, and when a study ends."""

import math

import pytest

from halvard import Search
from halvard.api.cause import Cause
from halvard.api.validation import InvalidStudyError, parse_spec
from tests.support.searching import counts, drive, epochs, spec, stored


def test_zero_is_a_value_and_nan_and_infinity_are_not():
    search = Search(spec(budget={"trials": 5}))
    drive(search, lambda job, step: [math.nan, 0.4, -math.inf, 0, {"loss": 1, "extra": math.nan}][job.trial])
    assert (search.best.trial, search.best.metrics) == (3, {"loss": 0})
    trials = stored(search)
    assert [trial.status.reason for trial in trials] == ["Diverged", None, "Diverged", None, None]
    assert trials[4].status.metrics == {"loss": 1}


def test_a_missing_objective_lists_what_was_seen():
    search = Search(spec(budget={"trials": 1}))
    drive(search, lambda job, step: {"val_loss": 1, "acc": 2})
    assert (search.ending.reason, search.ending.failed) == ("NoResult", True)
    assert "without giving loss. It gave acc, val_loss" in search.ending.message


@pytest.mark.parametrize(("aggregate", "expected"), [("last", {"acc": 0.5, "at": 3}), ("best", {"acc": 0.9, "at": 2})])
def test_a_score_comes_with_the_other_metrics_of_its_step(aggregate, expected):
    objectives = [{"metric": "acc", "direction": "maximize", "aggregate": aggregate}]
    search = Search(spec(objectives=objectives, fidelity=epochs(3), budget={"trials": 1}))
    drive(search, lambda job, step: {"acc": [0.1, 0.9, 0.5][step - 1], "at": step})
    assert search.best.metrics == expected


def test_a_pruned_trial_never_wins_however_good_its_early_score():
    search = Search(spec(fidelity=epochs(9), budget={"trials": 2}))
    drive(search, lambda job, step: step + job.trial)
    assert counts(search) == {"Succeeded": 1, "Pruned": 1}
    assert search.best.metrics == {"loss": 9}


@pytest.mark.parametrize(("promotion", "phase"), [("continue", "Succeeded"), ("restart", "Paused")])
def test_ending_early_is_convergence_unless_each_run_starts_afresh(promotion, phase):
    search = Search(spec(fidelity={"name": "epoch", "min": 3, "max": 27, "promotion": promotion}))
    search.report(search.ask().trial, 2, {"loss": 1})
    search.finish(0)
    assert counts(search) == {phase: 1}


def test_a_long_curve_is_thinned_while_rungs_and_the_last_value_stay_exact():
    search = Search(spec(fidelity=epochs(20_000), budget={"trials": 1}))
    drive(search, lambda job, step: math.pi / step)
    status = stored(search)[0].status
    assert 50 <= len(status.curve.steps) <= 100 and status.curve.steps[0] == 1 and status.curve.steps[-1] == 20_000
    assert all(rung.metrics["loss"] == math.pi / rung.resource for rung in status.rungs)
    assert status.metrics["loss"] == math.pi / 20_000


def test_the_goal_ends_the_study_and_stops_running_trials():
    objectives = [{"metric": "loss", "direction": "minimize", "goal": 0.5}]
    search = Search(spec(objectives=objectives, scheduler="none", fidelity=epochs(3)))
    first, second = search.ask(), search.ask()
    assert search.report(second.trial, 1, {"loss": 0.1}), "an early score does not reach the goal"
    search.report(first.trial, 3, {"loss": 0.5})
    search.finish(first.trial)
    assert search.ask() is None and not search.report(second.trial, 2, {"loss": 0.1})
    search.finish(second.trial)
    assert (search.ending.reason, counts(search)) == ("GoalReached", {"Succeeded": 1, "Pruned": 1})


@pytest.mark.parametrize(("limit", "good", "failures"), [({}, 0, 5), ({}, 1, 19), ({"failedTrials": 2}, 1, 2)])
def test_the_failure_limit(limit, good, failures):
    search = Search(spec(budget={"trials": 20} | limit))
    drive(search, lambda job, step: 1 if job.trial < good else None)
    assert counts(search)["Failed"] == failures
    assert search.ending.failed == (failures < 19)


def test_full_trainings_are_spent_exactly_when_nothing_is_pruned():
    search = Search(spec(scheduler="none", fidelity=epochs(), budget={"fullTrainings": 7}))
    assert len(drive(search, workers=4)) == search.full_trainings == 7


def test_a_budget_cut_below_what_has_started_lets_running_trials_finish():
    search = Search(spec())
    jobs = [search.ask() for _ in range(4)]
    search.update(parse_spec(spec(budget={"trials": 2})))
    for job in jobs:
        assert not search.done and search.report(job.trial, None, {"loss": 1})
        search.finish(job.trial)
    assert search.done and counts(search) == {"Succeeded": 4}


def test_misuse_is_named():
    with pytest.raises(InvalidStudyError, match=r"parameters\[0\].min"):
        Search(spec([{"name": "lr", "type": "float", "min": 0, "max": 1, "log": True}]))
    with pytest.raises(ValueError, match="trial 3 is not running"):
        Search(spec()).finish(3)


@pytest.mark.parametrize(("steps", "phase"), [((81, 91), "Paused"), ((99,), "Paused"), ((10, 20), "Succeeded")])
def test_a_program_that_reports_now_and_then_has_not_converged_at_its_last_report(steps, phase):
    search = Search(spec(fidelity={"name": "step", "min": 100, "max": 2700, "promotion": "resume"}))
    trial = search.ask().trial
    for step in steps:
        search.report(trial, step, {"loss": 1})
    search.finish(trial)
    assert counts(search) == {phase: 1}


def test_a_rerun_that_reports_nothing_does_not_pass_off_an_early_score():
    search = Search(spec(fidelity=epochs()))
    search.report(search.ask().trial, 26, {"loss": 1})
    search.repeat(0, Cause("Evicted", ""))
    search.finish(search.ask().trial)
    assert search.best is None


def test_full_runs_that_all_crash_do_not_run_on_past_the_budget():
    search = Search(spec(scheduler="hyperband", fidelity=epochs(), budget={"fullTrainings": 5}))
    drive(search, lambda job, step: None if step == 27 else job.params["x"])
    assert search.ending.failed and search.full_trainings <= 6
