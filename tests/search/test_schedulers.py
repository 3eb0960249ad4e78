"""The contract that every scheduler keeps, and then each one's own checks."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard import Search
from halvard.api.cause import Cause
from halvard.api.validation import parse_spec
from tests.support.searching import by_x, counts, drive, epochs, restarted, spec

COMBINATIONS = [
    *((name, promotion) for name in ("asha", "adaptive") for promotion in ("continue", "resume", "restart")),
    *((scheduler, promotion) for scheduler in ("halving", "hyperband") for promotion in ("resume", "restart")),
    ("median", "continue"),
    ("none", "continue"),
    ("none", "resume"),
]
budgets = st.one_of(
    st.builds(dict, trials=st.integers(1, 40)), st.builds(dict, fullTrainings=st.sampled_from([1, 2.5, 6, 10]))
)


@pytest.mark.parametrize(("scheduler", "promotion"), COMBINATIONS)
@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    budget=budgets, workers=st.integers(1, 6), most=st.integers(1, 30), eta=st.integers(2, 4), seed=st.integers(0, 9)
)
def test_every_study_ends_with_a_fully_trained_winner(scheduler, promotion, budget, workers, most, eta, seed):
    fidelity = epochs(most, promotion=promotion, eta=eta)
    search = Search(spec(scheduler=scheduler, seed=seed, fidelity=fidelity, budget=budget | {"failedTrials": 99}))
    used = Counter()

    def loss(job, step):
        used[job.trial] += 1
        return None if job.trial % 9 == 8 else by_x(job, step)

    drive(search, loss, workers)
    records = search.history.records
    assert counts(search).keys() <= {"Succeeded", "Pruned", "Failed"}
    assert records[search.best.trial].resource == most == max(records[search.best.trial].rungs)
    assert all(record.resource < most for record in search.history.phases["Pruned"].values())
    assert len(records) == budget.get("trials", len(records))
    # A leader that has to start again may need more than the first rung has left it.
    assert used.total() <= budget.get("fullTrainings", 99) * most + (promotion == "restart") * search.history.levels[0]
    assert restarted(search).done and restarted(search).best == search.best


@pytest.mark.parametrize(("scheduler", "promotion"), COMBINATIONS)
def test_restarts_change_no_decision(scheduler, promotion):
    study = spec(scheduler=scheduler, fidelity=epochs(9, promotion=promotion), budget={"trials": 30})
    whole, search = Search(study), Search(study)
    for expected in drive(whole):
        search = restarted(search)
        assert search.ask() == expected
        for step in range(expected.start + 1, expected.resource + 1):
            if not search.report(expected.trial, step, {"loss": by_x(expected, step)}):
                break
        search.finish(expected.trial)
    assert counts(search) == counts(whole)


def test_asha_stops_only_the_third_arrival():
    search = Search(spec(scheduler="asha", fidelity=epochs()))
    assert [search.report(search.ask().trial, 1, {"loss": loss}) for loss in (0.5, 0.4, 0.6)] == [True, True, False]
    search.finish(2)
    assert counts(search) == {"Running": 2, "Pruned": 1}
    assert search.best is None


def test_asha_waits_for_the_third_arrival_then_resumes_the_best_once():
    search = Search(spec(scheduler="asha", fidelity=epochs(promotion="resume")))
    for number, loss in enumerate((0.5, 0.4, 0.6)):
        assert search.ask().trial == number
        assert not search.report(number, 1, {"loss": loss})
        search.finish(number)
    promoted = search.ask()
    assert (promoted.trial, promoted.start, promoted.resource) == (1, 1, 3)
    assert restarted(search).history.records[1].start == 1
    assert search.ask().trial == 3


def test_a_rung_takes_the_first_step_at_or_past_it():
    search = Search(spec(scheduler="asha", fidelity=epochs()))
    trial = search.ask().trial
    for step in (2, 4, 6):
        search.report(trial, step, {"loss": 1 / step})
    assert search.history.records[trial].rungs == {1: {"loss": 1 / 2}, 3: {"loss": 1 / 4}}


def test_a_rerun_is_not_judged_again_where_it_was_let_through():
    search = Search(spec(scheduler="asha", fidelity=epochs()))
    assert search.report(search.ask().trial, 1, {"loss": 0.9}) and search.report(0, 2, {"loss": 0.8})
    assert search.report(search.ask().trial, 1, {"loss": 0.1})
    search.repeat(0, Cause("Evicted", ""))
    assert search.ask().trial == 0
    assert search.report(0, 1, {"loss": 0.9}) and search.report(0, 2, {"loss": 0.8})
    assert search.history.records[0].status().curve.steps == [1, 2]


@pytest.mark.parametrize(("loss", "goes_on"), [(3.5, False), (2.5, True)])
def test_the_median_rule_against_flat_curves(loss, goes_on):
    search = Search(spec(scheduler="median", fidelity=epochs(9)))
    for flat in range(1, 6):
        assert search.report(search.ask().trial, 1, {"loss": flat})  # there are too few rivals to stop it
    assert search.report(search.ask().trial, 1, {"loss": loss}) == goes_on


@pytest.mark.parametrize(("promotion", "cost"), [("restart", 108), ("resume", 81)])
def test_one_round_of_halving(promotion, cost):
    search = Search(spec(scheduler="halving", fidelity=epochs(promotion=promotion), budget={"trials": 27}))
    jobs = drive(search, workers=2)
    assert sum(job.resource - job.start for job in jobs) == search.history.spent == cost
    assert search.best.params == min((job.params for job in jobs), key=lambda params: params["x"])


def test_a_crash_blocks_no_rung():
    search = Search(spec(scheduler="hyperband", fidelity=epochs(), budget={"trials": 27}))
    jobs = drive(search, lambda job, step: None if job.trial == 4 else by_x(job, step), workers=2)
    assert Counter(job.resource for job in jobs) == {1: 27, 3: 9, 9: 3, 27: 1}
    assert counts(search) == {"Succeeded": 1, "Pruned": 25, "Failed": 1}


def test_another_trial_stands_in_when_the_last_one_standing_fails():
    search = Search(spec(scheduler="halving", fidelity=epochs(9), budget={"trials": 9}))
    doomed = []

    def loss(job, step):
        doomed.extend([job.trial] if job.resource == 9 else [])
        return None if doomed[:1] == [job.trial] else by_x(job, step)

    drive(search, loss)
    assert counts(search) == {"Succeeded": 1, "Pruned": 7, "Failed": 1}


@pytest.mark.parametrize("scheduler", ["asha", "hyperband"])
@pytest.mark.parametrize(("most", "eta", "rungs"), [(243, 3, 6), (1000, 10, 4), (81, 3, 5)])
def test_no_rung_is_lost_to_rounding(scheduler, most, eta, rungs):
    search = Search(spec(scheduler=scheduler, fidelity=epochs(most, eta=eta)))
    assert search.history.levels == [eta**k for k in range(rungs)]


@pytest.mark.parametrize("workers", [1, 7])
def test_hyperband_follows_its_formula(workers):
    search = Search(spec(scheduler="hyperband", fidelity=epochs(81), budget={"trials": 143}))
    jobs = drive(search, workers=workers)
    assert [len(members) for members in search.history.brackets.values()] == [81, 34, 15, 8, 5]
    assert (len(jobs), sum(job.resource for job in jobs)) == (206, 1902)


def test_a_fraction_of_the_data_is_a_fidelity():
    fidelity = {"name": "fraction", "min": 0.1, "max": 0.9}
    search = Search(spec(fidelity=fidelity, budget={"trials": 9}))
    assert {job.resource for job in drive(search)} == {0.1, 0.3, 0.9}


@pytest.mark.parametrize("scheduler", ["asha", "hyperband"])
def test_a_raised_budget_adds_trials_to_an_ended_study(scheduler):
    study = spec(scheduler=scheduler, fidelity=epochs(promotion="resume"))
    search = Search(study | {"budget": {"trials": 10}})
    drive(search)
    search.update(parse_spec(study | {"budget": {"trials": 25}}))
    drive(search)
    assert len(search.history) == 25 and counts(search).keys() == {"Succeeded", "Pruned"}


def test_the_leader_skips_rungs_when_time_is_short():
    study = spec(scheduler="hyperband", fidelity=epochs())
    search = Search(study)
    for loss in (0.5, 0.4):
        search.report(trial := search.ask().trial, 1, {"loss": loss})
        search.finish(trial)
    search.update(parse_spec(study), hurry=True)
    job = search.ask()
    assert (job.trial, job.resource) == (1, 27)
