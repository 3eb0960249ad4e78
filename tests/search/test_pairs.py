"""Any two features both have their effect, or are refused together."""

from itertools import combinations, product

import pytest

from halvard import Search
from halvard.api.methods import OWN_SAMPLER
from halvard.api.spec import WAITING_SCHEDULERS
from halvard.api.validation import InvalidStudyError, parse_spec
from tests.search.pairs import (
    FEATURES,
    PICK,
    PROMOTIONS,
    SAMPLERS,
    SCHEDULERS,
    WINNER,
    clash,
    outcome,
    spec_with,
    studied,
)


def pairs(*groups):
    return {frozenset(pair) for these, those in groups for pair in product(these, those)}


REFUSED = pairs(
    (["pbt"], ["handPicked", "untilConverged", "continue", "restart"]),
    (["objectives", "preferences"], ["untilConverged", "median", "pbt"]),
    (["preferences"], {*SAMPLERS, *OWN_SAMPLER} - {"gp"}),
    (["instances"], [*PROMOTIONS, *SCHEDULERS]),  # each of these brings a fidelity
    (["continue"], WAITING_SCHEDULERS),
    (["median"], ["resume", "restart"]),
    (SAMPLERS, OWN_SAMPLER),
)
ENDINGS = ["goal", "trials", "fullTrainings", "duration", "joules", "untilConverged"]
# Where one of the two rightly changes nothing.
MOOT = pairs(
    (ENDINGS, ENDINGS),  # the first that is reached ends the study
    (["goal"], FEATURES),  # it may be out of reach, so the ending is checked instead
    (["instances"], ["best"]),  # a simulated run on an instance has one step
    (["continue"], ["median", "adaptive"]),  # these five lines name defaults
    (["asha"], PROMOTIONS),
    (["preferences"], ["gp"]),
    (["restart"], WAITING_SCHEDULERS),
    (["resume"], ["pbt"]),
    (["none"], PROMOTIONS),  # no trial is promoted
    (["objectives"], ["preferences"]),
    (SAMPLERS, ["pbt", *ENDINGS]),  # it is over before the random start that samplers share
)
UNSEEN = {
    "tpe",
    "parallelism",
    "restarted",
}  # the sampler of the study without them, and what leaves results as they are
PAIRS = [pair for pair in combinations(FEATURES, 2) if not clash(pair)]
# To a Search, llm is gp. Running its pairs too would only take time.
PAIRS = [pair for pair in PAIRS if "llm" not in pair or frozenset(pair) in REFUSED]


def with_values(trials, values):
    return [trial for trial in trials if all(trial.params.get(name, value) == value for name, value in values.items())]


def check_soundness(names):
    search, _ = studied(names)
    spec, trials = search.spec, list(search.history.records.values())
    assert not search.ending.failed and {trial.phase for trial in trials} <= {"Succeeded", "Pruned"}
    assert len(trials) <= spec.budget.trials
    assert search.full_trainings <= (spec.budget.full_trainings or len(trials) * 3) + 1e-9
    assert search.history.joules <= (spec.budget.joules or search.history.joules) + 100
    assert not any(rule.covers(trial.params) for rule in spec.forbidden or [] for trial in trials)
    assert all(limit.is_met(search.best.metrics) for limit in spec.constraints or [])
    assert all(("y" in t.params) != ("conditions" in names and t.params["kind"] == "c") for t in trials)
    if goal := spec.objectives[0].goal:
        assert (search.ending.reason == "GoalReached") == (search.best.score <= goal)
    if "handPicked" in names:
        assert with_values(trials[:1], PICK) and trials[0].phase == "Succeeded"
    if "warmStart" in names:
        assert with_values(trials[:3], WINNER)
    if "priors" in names:
        assert (0.21, 0.77) in [(trial.params["x"], trial.params.get("y")) for trial in trials[:2]]


def check_effects(names):
    if frozenset(names) not in MOOT:
        for name, other in (names, names[::-1]):
            assert name in UNSEEN or outcome(names) != outcome((other,)), f"{name} is ignored"
    # A Gaussian process is refitted at another moment, and several workers' runs end in another order.
    if "restarted" in names and not {"gp", "preferences", "parallelism"} & set(names):
        assert outcome(names) == outcome(names[:1])


@pytest.mark.parametrize("names", PAIRS, ids="-".join)
def test_two_features(names):
    if frozenset(names) in REFUSED:
        with pytest.raises(InvalidStudyError):
            parse_spec(spec_with(names))
    else:
        check_soundness(names)
        check_effects(names)


def test_each_instance_counts_by_its_best_step():
    search = Search(spec_with(["instances", "best"]))
    for _ in range(3):
        job = search.ask()
        for step, loss in enumerate([3, 1, 2], 1):
            search.report(job.trial, step, {"loss": loss + job.params["fold"]})
        search.finish(job.trial)
    assert search.best.score == 2
