"""Priors, hand-picked trials, forbidden combinations and warm starts."""

import statistics

import numpy as np
import pytest

from halvard import Search
from halvard.api.study import Best
from halvard.api.validation import InvalidStudyError, parse_spec
from halvard.search.past import MOST_KEPT, winners
from tests.support.searching import MINIMIZE, X, counts, drive, epochs, restarted, spec, stored

Y, Z = X | {"name": "y"}, X | {"name": "z"}
KIND = {"name": "kind", "type": "categorical", "values": ["a", "b", "c"]}
DEPTH = {"name": "depth", "type": "int", "min": 1, "max": 4}
ONLY_FOR_C = Y | {"when": {"kind": ["c"]}}
WARM = [{"study": "earlier"}]

both_samplers = pytest.mark.parametrize("sampler", ["random", "tpe"])


def flat(job, step):
    return job.trial % 7


def bowl(job, step):
    return sum((job.params[name] - 0.8) ** 2 for name in "xyz")


def tried(search, loss=flat):
    drive(search, loss)
    return [trial.params for trial in search.history.records.values()]


def typical_best(parameters, trials, past=None):
    searches = [Search(spec(parameters, "tpe", seed=seed, budget={"trials": trials}), past=past) for seed in range(21)]
    for search in searches:
        drive(search, bowl)
    return statistics.median(search.best.score for search in searches)


def believing(value):
    return [parameter | {"prior": {"value": value}} for parameter in (X, Y, Z)]


@both_samplers
def test_a_forbidden_combination_is_never_tried_though_its_parts_are(sampler):
    forbidden = [{"when": {"kind": ["a"]}, "below": {"x": 0.5}}, {"above": {"y": 0.5}}]
    search = Search(spec([X, KIND, ONLY_FOR_C], sampler, forbidden=forbidden, budget={"trials": 80}))
    settings = tried(search, lambda job, _: job.params["x"])
    assert {(p["kind"], p["x"] < 0.5) for p in settings} >= {("a", False), ("b", True)}
    assert [p for p in settings if (p["kind"] == "a" and p["x"] < 0.5) or p.get("y", 0) > 0.5] == []


def test_rows_are_permitted_as_their_settings_are():
    forbidden = [{"when": {"depth": [2]}, "below": {"x": 0.5}}, {"above": {"y": 0.5}}]
    space = Search(spec([X, KIND, ONLY_FOR_C, DEPTH], forbidden=forbidden)).history.space
    rows = np.random.default_rng(0).random((200, 4))
    assert space.permitted(space.canonical(rows)).tolist() == [space.allows(space.decode(row)) for row in rows]


@both_samplers
def test_an_allowed_corner_of_a_millionth_is_found(sampler):
    search = Search(spec([X, Y, Z], sampler, forbidden=[{"above": {name: 0.01}} for name in "xyz"]))
    settings = tried(search)
    assert (len(settings), search.ending.reason) == (20, "BudgetSpent")
    assert max(value for params in settings for value in params.values()) <= 0.01


@both_samplers
def test_the_allowed_settings_are_exhausted(sampler):
    search = Search(spec([KIND, DEPTH], sampler, forbidden=[{"when": {"kind": ["a", "b"]}, "above": {"depth": 1}}]))
    settings = sorted((params["kind"], params["depth"]) for params in tried(search))
    assert settings == [("a", 1), ("b", 1), ("c", 1), ("c", 2), ("c", 3), ("c", 4)]
    assert (search.ending.reason, search.ending.failed) == ("SpaceExhausted", False)


def test_combinations_that_together_forbid_everything_fail_the_study():
    search = Search(spec(forbidden=[{"above": {"x": 0.4}}, {"below": {"x": 0.6}}]))
    assert search.ask() is None
    assert (search.ending.reason, search.ending.failed) == ("NothingAllowed", True)


@both_samplers
@pytest.mark.parametrize(
    ("scheduler", "promotion"), [("asha", "continue"), ("asha", "resume"), ("hyperband", "restart"), ("median", None)]
)
def test_hand_picked_trials_come_first_and_train_in_full_however_poor(sampler, scheduler, promotion):
    picks = [{"x": x} for x in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 1)]
    parameters, fidelity = [X | {"prior": {"value": 0.05}}], epochs(9, promotion=promotion)
    search = Search(spec(parameters, sampler, scheduler, fidelity=fidelity, handPicked=picks))
    drive(search, workers=2)
    first = [search.history.records[number] for number in range(len(picks))]
    assert [(trial.params, trial.phase, trial.resource) for trial in first] == [(p, "Succeeded", 9) for p in picks]
    assert type(first[-1].params["x"]) is float


def test_what_a_hand_picked_trial_leaves_open_is_drawn_from_what_is_allowed():
    forbidden = [{"when": {"kind": ["c"]}, "above": {"y": 0.01}}]
    settings = tried(Search(spec([X, KIND, ONLY_FOR_C], forbidden=forbidden, handPicked=[{"kind": "c", "x": 0.25}])))
    assert (settings[0]["kind"], settings[0]["x"]) == ("c", 0.25)
    assert settings[0]["y"] <= 0.01
    assert [params["x"] for params in settings].count(0.25) == 1


@both_samplers
def test_a_trial_picked_midway_is_next_although_a_pruned_one_had_its_values(sampler):
    written = spec([X, KIND], sampler, "asha", fidelity=epochs(9))
    search = Search(written)
    drive(search, lambda job, step: job.trial)
    kind = next(kind for kind in "abc" if kind != search.best.params["kind"])
    assert kind in [trial.params["kind"] for trial in search.history.phases["Pruned"].values()]

    search.update(parse_spec(written | {"handPicked": [{"kind": kind}], "budget": {"trials": 23}}))
    jobs = drive(search, lambda job, step: job.trial)
    assert jobs[0].params["kind"] == kind
    assert [search.history.records[job.trial].phase for job in jobs] == ["Succeeded", "Pruned", "Pruned"]


def test_a_restart_neither_repeats_nor_skips_a_hand_picked_trial():
    written = spec([X, Y], scheduler="asha", fidelity=epochs(9), handPicked=[{"x": 0.25}, {"x": 0.5}, {"x": 0.75}])
    whole, half = Search(written), Search(written | {"budget": {"trials": 2}})
    drive(half, flat)
    assert tried(Search(written, stored(half))) == tried(whole)
    assert restarted(whole).done


@both_samplers
def test_the_prior_is_tried_first_and_once(sampler):
    settings = tried(Search(spec([X | {"prior": {"value": 0.3}}, KIND | {"prior": {"value": "b"}}, Z], sampler)))
    assert (settings[0]["x"], settings[0]["kind"]) == (0.3, "b")
    assert [params["x"] for params in settings].count(0.3) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_prior_on_a_conditional_parameter_is_tried_with_a_parent_that_uses_it(seed):
    search = Search(spec([KIND, ONLY_FOR_C | {"prior": {"value": 0.3}}], seed=seed))
    assert search.ask().params == {"kind": "c", "y": 0.3}


@pytest.mark.parametrize("seed", range(4))
def test_that_holds_beside_a_prior_on_another_parameter(seed):
    parameters = [X | {"prior": {"value": 0.6}}, KIND, ONLY_FOR_C | {"prior": {"value": 0.3}}]
    assert Search(spec(parameters, seed=seed)).ask().params == {"x": 0.6, "kind": "c", "y": 0.3}


def test_more_confidence_draws_closer_and_some_draws_ignore_the_prior():
    def distances(confidence):
        search = Search(spec([X | {"prior": {"value": 0.2, "confidence": confidence}}], budget={"trials": 200}))
        return [abs(params["x"] - 0.2) for params in tried(search)]

    assert statistics.median(distances("high")) < statistics.median(distances("low"))
    assert max(distances("high")) > 0.7


def test_a_good_prior_helps_and_a_bad_one_is_forgiven():
    assert typical_best(believing(0.7), 15) < typical_best([X, Y, Z], 15)
    assert typical_best(believing(0.1), 80) < typical_best([X, Y, Z], 30)


def test_a_related_study_helps():
    past = [[dict.fromkeys("xyz", value) for value in (0.72, 0.9, 0.65)]]
    assert typical_best([X, Y, Z], 15, past) < typical_best([X, Y, Z], 15)


@both_samplers
def test_a_warm_start_takes_what_it_can_from_another_space(sampler):
    past = [
        [{"x": 7, "depth": 2.4, "kind": "b", "gone": 1}, {"x": 8, "depth": 2, "kind": "b"}, {"gone": 2}, {"x": 0.5}],
        [{"x": 0.25, "depth": "deep", "kind": "z"}],
    ]
    first, second, third = tried(Search(spec([X, Z, KIND, DEPTH], sampler, warmStart=WARM), past=past))[:3]
    assert (first["x"], first["depth"], first["kind"], list(first)) == (1, 2, "b", ["x", "z", "kind", "depth"])
    assert (second["x"], third["x"]) == (0.25, 0.5)


def test_forbidden_winners_give_way_and_no_score_is_taken_over():
    past = [[{"x": x} for x in (0.9, 0.8, 0.7, 0.2)]]
    search = Search(spec(warmStart=WARM, forbidden=[{"above": {"x": 0.5}}]), past=past)
    assert (search.best, counts(search)) == (None, {})
    assert search.ask().params == {"x": 0.2}


def test_the_library_asks_for_the_past_that_its_spec_names():
    with pytest.raises(InvalidStudyError, match=r"^spec\.warmStart: .* past="):
        Search(spec(warmStart=WARM))


def test_winners_go_by_their_own_studys_objectives():
    speed = {"metric": "speed", "direction": "maximize"}
    found = [Best(trial=n, params={}, metrics={"loss": n, "speed": n if n <= 50 else 0}) for n in range(100)]
    fastest, spread = (winners(parse_spec(spec(objectives=o)), found * 2) for o in ([speed], [*MINIMIZE, speed]))
    assert [result.trial for result in fastest] == list(range(50, 50 - MOST_KEPT, -1))
    assert [result.trial for result in spread[:3]] == [0, 50, 25]
    assert max(result.trial for result in spread) == 50


@pytest.mark.parametrize("trials", [1, 2])
def test_the_ending_tells_of_hand_picked_settings_that_the_budget_left_out(trials):
    picks = [{"x": 0.1}, {"x": 0.2}]
    search = Search({"objectives": MINIMIZE, "parameters": [X], "handPicked": picks, "budget": {"trials": trials}})
    while job := search.ask():
        search.report(job.trial, None, {"loss": 1})
        search.finish(job.trial)
    assert ("were not tried" in search.ending.message) == (trials == 1)
