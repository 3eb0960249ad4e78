"""Every sampler and scheduler carries on from trials of which some no longer fit."""

import pytest

from halvard import Search
from halvard.api import limits
from tests.support.searching import X, drive, epochs, spec, stored

KIND = {"name": "kind", "type": "categorical", "values": ["a", "b", "c"]}
NARROW = [X | {"min": 0.4}, KIND | {"values": ["d", "c", "b"]}, X | {"name": "y", "when": {"kind": ["d"]}}]
METHODS = {
    **{name: {"sampler": name} for name in ("random", "sobol", "grid", "tpe", "gp", "forest", "cmaes", "nsga2")},
    **{name: {"sampler": name} for name in ("evolution", "qlearning", "reinforce")},
    **{
        name: {"scheduler": name, "fidelity": epochs(9)}
        for name in ("median", "asha", "adaptive", "halving", "hyperband")
    },
    **{name: {"sampler": "auto", "scheduler": name, "fidelity": epochs(9)} for name in ("bohb", "priorband")},
    "racing": {"instances": {"name": "fold", "values": [0, 1, 2]}},
}


def begun(subject, runs):
    """The stored trials after this many runs."""
    search = Search(subject)
    for _ in range(runs):
        job = search.ask()
        search.report(job.trial, job.resource, {"loss": job.params["x"] + 1 / (job.resource or 1)})
        search.finish(job.trial)
    return stored(search)


def fits(params):
    return params["x"] >= 0.4 and params["kind"] != "a"


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_narrowed_and_then_widened(method):
    trials = begun(spec([X, KIND], **method), 11)
    misfits = [trial for trial in trials if not fits(trial.spec.params)]
    for trial in misfits:  # as the loop does
        trial.status.phase = "Succeeded" if trial.status.phase == "Succeeded" else "Pruned"

    search = Search(spec(NARROW, **method), trials)
    jobs = drive(search, workers=2)

    assert misfits and all(fits(job.params) for job in jobs) and fits(search.best.params)
    assert search.next_trial == 20 and len(search.history.table()) == 20 - len(misfits)

    wide = [X, KIND | {"values": ["a", "b", "c", "d"]}, NARROW[2]]
    search = Search(spec(wide, **method, budget={"trials": 23}), [*misfits, *stored(search)])
    drive(search)
    assert len(search.history) == 23 and not search.ending.failed


def test_a_trial_that_no_longer_fits_has_no_say():
    trials, proposed = begun(spec([X, KIND]), 15), []
    for loss in (-100, 100):
        for trial in trials:
            trial.status.metrics |= {} if fits(trial.spec.params) else {"loss": loss}
        proposed.append(drive(Search(spec(NARROW, "gp"), trials)))
    assert proposed[0] == proposed[1]


def test_auto_may_change_its_scheduler_with_the_size_of_the_space():
    small, large = (
        spec([{"name": "x", "type": "int", "min": 0, "max": most}], "auto", fidelity=epochs(9, promotion="restart"))
        for most in (400, 600)
    )
    search = Search(large, begun(small, 11))
    drive(search)
    assert (Search(small).choice.scheduler, search.choice.scheduler) == ("asha", "adaptive") and search.best


def test_a_spent_budget_stays_spent_when_nothing_fits():
    budget = {"fullTrainings": 5}
    ending = Search(spec([X | {"min": 2, "max": 3}], budget=budget), begun(spec(budget=budget), 5)).ending
    assert ending.reason == "NoResult" and "5 of them no longer fit the spec; raise the budget" in ending.message


def test_all_revisions_share_the_limit_on_trials():
    search = Search(spec(), earlier=limits.MOST_TRIALS - 3)
    assert len(drive(search)) == 3 and search.ending.reason == "TrialLimitReached"
