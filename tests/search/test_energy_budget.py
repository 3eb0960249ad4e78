"""A budget of energy, under every scheduler."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard import Search
from tests.search.test_schedulers import COMBINATIONS
from tests.support.searching import by_x, drive, epochs, restarted, spec


def spend(search, joules_a_step, workers=1):
    def loss(job, step):
        search.history.charge_energy(search.history.records[job.trial], joules_a_step(job, step), "RAPL")
        return by_x(job, step)

    drive(search, loss, workers)
    return search.history.joules


@pytest.mark.parametrize(("scheduler", "promotion"), [*COMBINATIONS, ("pbt", "resume")])
@settings(derandomize=True, max_examples=8, deadline=None)
@given(
    joules=st.sampled_from([1, 100, 250, 900]), workers=st.integers(1, 4), seed=st.integers(0, 9), even=st.booleans()
)
def test_it_ends_with_a_winner_near_the_budget(scheduler, promotion, joules, workers, seed, even):
    search = Search(
        spec(scheduler=scheduler, seed=seed, fidelity=epochs(9, promotion=promotion), budget={"joules": joules})
    )
    used = spend(search, lambda job, step: 10 if even else 20 * (1 - job.params["x"]) + 1, workers)
    assert search.best and search.ending.reason == "BudgetSpent"
    assert search.history.records[search.best.trial].resource == 9
    if even:  # nothing is known until the first runs end
        assert joules - 2 * 90 <= used <= max(joules, 90 * workers + 90)
    assert restarted(search).done and restarted(search).history.joules == pytest.approx(used)


def test_the_leader_finishes_though_the_energy_is_gone():
    search = Search(spec(scheduler="asha", fidelity=epochs(9, promotion="resume"), budget={"joules": 100}))
    spend(search, lambda job, step: 500 if job.trial == 2 else 1)
    assert search.best and len(search.history) == 3


def test_the_nearest_limit_holds_and_a_raised_one_reopens_the_study():
    search = Search(spec(budget={"joules": 50, "trials": 8}))
    assert spend(search, lambda job, step: 10) == 50
    search.update(Search(spec(budget={"joules": 500, "trials": 8})).spec)
    assert spend(search, lambda job, step: 10) == 80
