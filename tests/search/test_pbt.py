"""Population based training, on a simulated model that is one number."""

import statistics

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard import Search
from halvard.api.cause import Cause
from halvard.api.validation import parse_spec
from halvard.search.perturbation import perturbed
from tests.support.searching import X, by_x, counts, drive, epochs, restarted, spec, stored

RATE = {"name": "lr", "type": "float", "min": 0.01, "max": 1, "log": True}


def pbt(parameters=(X,), population=None, seed=0, **rest):
    study = spec(parameters, scheduler="pbt", seed=seed, fidelity=epochs(12, min=3), budget={"fullTrainings": 8})
    study["search"] |= {"population": population} if population else {}
    return study | rest


class Descent:
    """The expected loss of noisy gradient descent: a high rate gets there, and only a low one settles."""

    def __init__(self):
        self.losses = {}

    def __call__(self, job, step):
        owner = job.parent if job.parent is not None and step == job.start + 1 else job.trial
        before, rate = self.losses[owner, step - 1] if step > 1 else 100, job.params["lr"]
        self.losses[job.trial, step] = (1 - rate) ** 2 * before + rate**2
        return self.losses[job.trial, step]


def play(search, job):
    for step in range(job.start + 1, job.resource + 1):
        search.report(job.trial, step, {"loss": by_x(job, step)})
    search.finish(job.trial)


@pytest.mark.parametrize("workers", [1, 3, 20])
def test_children_of_the_best_quarter_replace_the_worst(workers):
    search = Search(pbt())
    jobs = drive(search, workers=workers)
    assert counts(search) == {"Succeeded": 8, "Pruned": 6} and search.full_trainings == 8
    records = search.history.records
    for step in (3, 6, 9):
        ranked = list(search.history.rungs[step])
        children = [job for job in jobs if job.start == step and job.parent is not None]
        assert len(ranked) == 8 and len(children) == 2
        assert {job.parent for job in children} <= set(ranked[:2])
        assert [(records[number].phase, records[number].resource) for number in ranked[-2:]] == [("Pruned", step)] * 2


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    budget=st.one_of(
        st.builds(dict, trials=st.integers(1, 40)),
        st.builds(dict, fullTrainings=st.sampled_from([1, 2.5, 6, 13]), trials=st.integers(1, 99)),
    ),
    workers=st.integers(1, 9),
    population=st.integers(2, 9),
    most=st.integers(3, 14),
    least=st.integers(1, 3),
    values=st.sampled_from([3, 1000]),
)
def test_the_budget_holds_and_a_leader_reaches_the_end(budget, workers, population, most, least, values):
    x = {"name": "x", "type": "int", "min": 1, "max": values, "mutable": True}
    search = Search(pbt([x], population, fidelity=epochs(most, min=least), budget=budget | {"failedTrials": 99}))
    steps = []

    def loss(job, step):
        steps.append(step)
        return None if job.trial % 7 == 6 else by_x(job, step)

    drive(search, loss, workers)
    records = search.history.records
    assert counts(search).keys() <= {"Succeeded", "Pruned", "Failed"}
    assert records[search.best.trial].resource == most
    assert len({record.params["x"] for record in records.values()}) == len(records) <= budget["trials"]
    assert len(steps) <= search.history.spent <= budget.get("fullTrainings", 99) * most
    assert "fullTrainings" in budget or len(records) == min(values, budget["trials"])
    assert restarted(search).done and restarted(search).best == search.best


def test_restarts_change_no_decision_even_if_a_pruning_was_not_stored():
    whole, search, late = Search(pbt()), Search(pbt()), {}
    for expected in drive(whole):
        search = Search(search.spec, [late.get(trial.spec.number, trial) for trial in stored(search)])
        before = stored(search)
        assert search.ask() == expected
        pruned = search.history.phases["Pruned"]
        late |= {t.spec.number: t for t in before if t.status.phase == "Paused" and t.spec.number in pruned}
        search = restarted(search)
        search.repeat(expected.trial, Cause("WorkerGone", ""))
        assert search.ask() == expected
        play(search, expected)
    assert len(late) == 6 and search.done and search.best == whole.best


def test_a_child_stored_without_a_status_still_starts_from_its_donor():
    search = Search(pbt())
    while (job := search.ask()).parent is None:
        play(search, job)
    *others, child = stored(search)
    assert Search(search.spec, [*others, child.model_copy(update={"status": type(child.status)()})]).ask() == job


def test_the_schedule_replays_to_the_winning_score():
    search = Search(pbt([RATE], fidelity=epochs(40, min=2)))
    drive(search, Descent())
    schedule, loss = search.best.schedule, 100
    for step in range(40):
        rate = [stage for stage in schedule if stage.step <= step][-1].params["lr"]
        loss = (1 - rate) ** 2 * loss + rate**2
    assert len(schedule) > 2 and schedule[-1].params == search.best.params
    assert loss == pytest.approx(search.best.score)


def test_it_beats_random_search_where_the_rate_must_fall():
    def mean_score(scheduler):
        studies = (
            spec([RATE], scheduler=scheduler, seed=seed, fidelity=epochs(40, min=2), budget={"fullTrainings": 8})
            for seed in range(10)
        )
        searches = [*map(Search, studies)]
        for search in searches:
            drive(search, Descent())
        return statistics.fmean(search.best.score for search in searches)

    assert mean_score("pbt") < 0.6 * mean_score("none")


def test_only_floats_and_what_asks_for_it_change():
    parameters = [
        {"name": "x", "type": "float", "min": 0, "max": 100},
        {"name": "batch", "type": "ordinal", "values": [8, 16, 64, 512, 1024], "mutable": True},
        {"name": "passes", "type": "int", "min": 1, "max": 100, "mutable": True},
        {"name": "scale", "type": "float", "min": 1, "max": 4, "mutable": False},
        {"name": "width", "type": "int", "min": 1, "max": 100},
        {"name": "kind", "type": "categorical", "values": ["a", "b"]},
        {"name": "decay", "type": "float", "min": 0, "max": 1, "when": {"kind": ["b"]}},
    ]
    history, rng = Search(pbt(parameters)).history, np.random.default_rng(0)
    donor = {"x": 10.0, "batch": 64, "passes": 2, "scale": 2.0, "width": 50, "kind": "a"}
    children = [perturbed(donor, history.space, history.spec.parameters, rng) for _ in range(1000)]

    def share(name, *values):
        return statistics.fmean(child[name] in values for child in children)

    assert all(child.keys() == donor.keys() for child in children)
    assert share("scale", 2) == share("width", 50) == share("kind", "a") == 1
    assert [share("x", 8, 12), share("passes", 1, 3), share("batch", 16, 512)] == pytest.approx(
        [0.75, 0.755, 0.85], abs=0.04
    )


def test_no_child_is_forbidden_or_a_repeat():
    search = Search(pbt(forbidden=[{"below": {"x": 0.3}}], fidelity=epochs(30)))
    tried = sorted({job.trial: job.params["x"] for job in drive(search)}.values())
    assert 0.3 <= tried[0] < 0.32 and np.diff(tried).min() > 1e-9


def test_a_budget_of_trials_lasts_until_the_end():
    search = Search(pbt(fidelity=epochs(21), budget={"trials": 12}))
    assert [job.start for job in drive(search) if job.parent is not None] == [1, 6, 11, 16]


def test_the_defaults_follow_the_parallelism_and_the_length_of_a_training():
    search = Search(pbt(fidelity=epochs(10_001), budget={"trials": 99}, parallelism=11))
    assert search.openings(99) == 11
    assert (len(search.history.levels), search.ask().resource) == (50, 201)


def test_the_leader_goes_straight_to_the_end_when_time_is_short():
    search = Search(pbt())
    for _ in range(3):
        play(search, search.ask())
    search.update(parse_spec(pbt()), hurry=True)
    job = search.ask()
    assert (job.trial, job.start, job.resource) == (next(iter(search.history.rungs[3])), 3, 12)
    play(search, job)
    drive(search)
    assert counts(search).keys() <= {"Succeeded", "Pruned"} and search.full_trainings <= 8
