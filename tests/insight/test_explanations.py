"""Explanations of functions with known answers, from the trials of the real search."""

import json
import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.known import FUNCTIONS, OPTIMISER, RATE, floats, results_of, searched
from halvard import Search
from halvard.api.tasks import Task
from halvard.api.validation import parse_study
from halvard.insight.explanations import UnknownMetricError, explain, fanova, fidelity_correlations, importance, terms
from halvard.insight.explanations.dependence import region
from halvard.insight.explanations.evidence import gather
from halvard.insight.explanations.kernel import Kernel
from halvard.insight.explanations.surrogate import Surrogate
from halvard.insight.results import Results
from halvard.search.space import Space
from halvard.studies.patches import patched
from tests.support.searching import drive, epochs, spec

SIMPLE = ["additive", "interaction", "log scale", "condition"]
TRIAL = {"function": "train:main"}


@cache
def known(name):
    results = searched(FUNCTIONS[name], 80)
    return results, explain(results)


def study(loss, parameters=None, trials=60, sampler="auto", **rest):
    search = Search(spec(parameters or floats("x y idle"), sampler, budget={"trials": trials}, trial=TRIAL) | rest)
    drive(search, lambda job, step: loss(job.params, step))
    return results_of(search)


def additive(params, step=None):
    return params["x"] + 2 * params["y"]


def evaluated(text, names, params):
    everything = dict.fromkeys(names) | params
    return eval(text, {"__builtins__": {}, **everything, **terms.FUNCTIONS, "params": everything})


def applied(results, advice):
    body = results.study.dump()
    return patched(parse_study(body).dump(), advice["patch"])


def of_kind(found, kind):
    return {each.get("parameter"): each for each in found["advice"] if each["kind"] == kind}


@pytest.mark.parametrize("name", SIMPLE)
def test_importances_are_the_true_shares_and_leave_the_interactions(name):
    results, found = known(name)
    assert found["importance"] == pytest.approx(FUNCTIONS[name].shares, abs=0.03)
    assert found["interactions"] == pytest.approx(1 - sum(FUNCTIONS[name].shares.values()), abs=0.03)
    assert importance(results) == found["importance"]
    json.dumps(found, allow_nan=False)


def test_dependence_averages_over_the_space_and_not_over_the_trials():
    results, found = known("additive")
    assert np.mean([trial.spec.params["y"] for trial in results.trials]) < 0.2
    curve = found["dependence"]["x"]
    truth = np.array(curve["grid"]) + 1
    assert curve["mean"] == pytest.approx(truth, abs=0.05)
    assert (curve["low"] <= truth).all() and (truth <= curve["high"]).all()
    assert np.subtract(curve["high"], curve["low"]).max() < 0.2


def test_dependence_follows_a_log_scale_and_a_condition():
    curve = known("log scale")[1]["dependence"]["lr"]
    assert curve["grid"][10] == pytest.approx(1e-3)
    assert curve["mean"] == pytest.approx((np.log10(curve["grid"]) + 3) ** 2 + 1.5, rel=0.05)
    curves = known("condition")[1]["dependence"]
    assert (curves["opt"]["grid"], curves["opt"]["mean"]) == (["adam", "sgd"], pytest.approx([0.5, 1.5], abs=0.1))
    assert curves["momentum"]["mean"] == pytest.approx(2 * np.array(curves["momentum"]["grid"]) + 0.5, abs=0.1)


def test_single_curves_show_an_interaction_that_their_mean_hides():
    curve = known("interaction")[1]["dependence"]["y"]
    slopes = [line[-1] - line[0] for line in curve["ice"]]
    assert np.ptp(curve["mean"]) < 0.2 and min(slopes) < -5 and max(slopes) > 5


def test_a_region_is_split_where_the_variance_steps():
    space, rows = Space(known("additive")[0].spec.parameters), np.random.default_rng(0).random((128, 3))
    inside, words = region(space, rows, np.outer(rows[:, 1] > 0.5, np.ones(5)), 0, np.full(3, 0.05))
    assert words[0] == "y <= 0.5" and rows[inside, 1].max() <= 0.5


@pytest.mark.parametrize("name", SIMPLE)
def test_the_printed_formula_is_the_function_and_its_error_is_true(name):
    results, found = known(name)
    surrogate, text = Surrogate(gather(results, "loss")), found["formula"]["text"]
    space = surrogate.space
    draws = [*map(space.decode, np.random.default_rng(1).random((400, len(space))))]
    printed = np.array([evaluated(text, space.names, params) for params in draws])
    truth, believed = [*map(FUNCTIONS[name].loss, draws)], surrogate.predict(np.array([*map(space.encode, draws)]))
    assert np.sqrt(np.mean((printed - truth) ** 2)) < 0.1 * np.std(truth)
    assert np.sqrt(np.mean((printed - believed) ** 2)) == pytest.approx(found["formula"]["error"], rel=0.3)
    assert "idle" not in text and len(text) < 70


def test_ablation_takes_the_largest_gain_first():
    results = study(lambda p, _: 2 * p["a"] + 6 * p["b"] + 4 * p["c"], floats("a b c"), 30)
    steps = explain(results)["ablation"]
    assert [step["parameter"] for step in steps] == ["b", "c", "a"]
    assert [step["before"] - step["value"] for step in steps] == pytest.approx([3, 2, 1], abs=0.1)


def test_in_an_ablation_a_child_changes_with_its_parent():
    results = study(lambda p, _: p["x"] - 2 * p.get("momentum", 0), FUNCTIONS["condition"].parameters)
    steps = explain(results)["ablation"]
    assert (steps[0]["parameter"], steps[0]["to"]) == ("opt", "sgd")
    assert steps[0]["value"] == pytest.approx(-1.5, abs=0.1)
    assert "momentum" not in [step["parameter"] for step in steps]


def test_pruned_trials_teach_without_their_budgets_being_mixed():
    results = study(lambda p, step: additive(p) + (3 + p["idle"]) * (1 / step - 1 / 27), fidelity=epochs(), trials=80)
    found = explain(results)
    assert len(results.ranked) < 40 and (found["trials"], found["resource"]) == (80, 27)
    assert found["importance"] == pytest.approx({"x": 0.2, "y": 0.8, "idle": 0}, abs=0.05)
    assert found["dependence"]["x"]["mean"][10] == pytest.approx(1.5, abs=0.25)
    assert not of_kind(found, "fidelity")


def test_trials_dropped_after_a_few_instances_teach_too():
    search = Search(spec(floats("x y"), budget={"trials": 40}, instances={"name": "fold", "values": [0, 5, 1, 3]}))
    drive(search, lambda job, _: additive(job.params) + job.params["fold"])
    found = explain(results_of(search))
    assert found["trials"] > len(search.history.phases["Succeeded"])
    assert found["importance"] == pytest.approx({"x": 0.2, "y": 0.8}, abs=0.03)


def test_failures_are_left_out_and_a_blown_up_trial_hides_nothing():
    def loss(params, _):
        return None if params["idle"] < 0.1 else additive(params) if additive(params) < 2.6 else 1e300

    found = explain(study(loss, sampler="random", trials=100))
    assert found["failed"] and found["diverged"] and found["trials"] == 100 - found["failed"]
    assert found["importance"] == pytest.approx({"x": 0.2, "y": 0.8, "idle": 0}, abs=0.03)


def test_each_of_several_objectives_is_explained_in_its_own_direction():
    goals = [{"metric": "gain", "direction": "maximize"}, {"metric": "cost", "direction": "minimize"}]
    results = study(lambda p, _: {"gain": additive(p), "cost": p["idle"] + p["x"]}, trials=30, objectives=goals)
    gain, cost = explain(results), explain(results, "cost")
    assert gain["ablation"][-1]["value"] == pytest.approx(results.ranked[0].score, abs=0.05)
    assert gain["ablation"][0]["value"] > gain["ablation"][0]["before"]
    assert cost["importance"] == pytest.approx({"x": 0.5, "y": 0, "idle": 0.5}, abs=0.03)
    assert not of_kind(gain, "unimportant")
    with pytest.raises(UnknownMetricError, match="choose from cost, gain"):
        explain(results, "gian")


@pytest.mark.parametrize(
    ("loss", "trials", "why"),
    [
        (additive, 9, "Too few trials"),
        (lambda *_: 0.1, 20, "same value"),
        (lambda p, _: math.sin(1e6 * p["x"]), 40, "too poorly"),
    ],
)
def test_it_says_why_there_is_nothing_to_show(loss, trials, why):
    results = study(loss, trials=trials, sampler="random")
    found = explain(results)
    assert why in found["note"] and not importance(results)
    assert not any(found[key] for key in ("importance", "ablation", "dependence", "formula", "advice"))


def test_advice_widens_a_range_without_losing_a_trial_and_fixes_an_idle_parameter():
    units = {"name": "units", "type": "int", "min": 8, "max": 64, "step": 8}
    results = study(
        lambda p, _: -math.log10(p["lr"]) - p["units"] / 20 + 8 * (p["x"] - 0.4) ** 2, [RATE, units, *floats("x idle")]
    )
    found = explain(results)
    bounds, idle = of_kind(found, "bound"), of_kind(found, "unimportant")
    assert (bounds.keys(), idle.keys()) == ({"lr", "units"}, {"idle"})
    assert applied(results, bounds["lr"]).spec.parameters[0].max == 0.55
    wider = applied(results, bounds["units"])
    assert wider.spec.parameters[1].max == 88 and len(Results(wider, results.trials).counting) == 60
    assert Results(applied(results, idle["idle"]), results.trials).ranked[0] == results.ranked[0]


def test_a_parameter_that_acts_only_with_another_is_not_called_idle():
    assert of_kind(known("interaction")[1], "unimportant").keys() == {"idle"}


def test_a_fidelity_that_misleads_is_raised():
    results = study(
        lambda p, step: -additive(p) if step < 2 else additive(p),
        trials=90,
        fidelity=epochs(9),
        search={"sampler": "random", "scheduler": "asha"},
    )
    assert [each["correlation"] for each in fidelity_correlations(results)] == pytest.approx([-1, 1])
    assert applied(results, of_kind(explain(results), "fidelity")[None]).spec.fidelity.min == 3


def test_the_gradient_of_the_likelihood_is_right():
    rng, space = np.random.default_rng(0), Space(known("condition")[0].spec.parameters)
    data = space.canonical(rng.random((20, 4))), -(np.arange(20.0) % 2), np.arange(20) // 2, rng.normal(size=20)
    at = rng.normal(size=13) / 2
    slopes = [Kernel(space, at + h).cost(*data)[0] - Kernel(space, at - h).cost(*data)[0] for h in 1e-5 * np.eye(13)]
    assert Kernel(space, at).cost(*data)[1] == pytest.approx(np.array(slopes) / 2e-5, abs=1e-5)


ODD = [
    RATE | {"name": "net.lr"},
    {"name": "lambda", "type": "int", "min": 1, "max": 1000, "log": True},
    {"name": "far", "type": "float", "min": 1e6, "max": 1e6 + 1},
    {"name": "size", "type": "ordinal", "values": ["s", "it's m", "l"], "when": {"opt": ["sgd"]}},
    {"name": "exp", "type": "int", "min": -3, "max": 3, "when": {"opt": ["adam"]}},
    {"name": "flag", "type": "categorical", "values": [True, False]},
    {"name": "fixed", "type": "float", "min": 2, "max": 2},
]


@settings(max_examples=6, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(ODD), min_size=2, max_size=4, unique_by=str), st.integers(0, 99))
def test_in_any_space_the_shares_and_the_formula_agree_with_sampling_the_surrogate(chosen, seed):
    parameters, rng = [OPTIMISER, *floats("x"), *chosen], np.random.default_rng(seed)
    space, weights = Search(spec(parameters)).history.space, rng.normal(size=len(parameters))
    results = study(lambda p, _: np.exp(np.nan_to_num(space.encode(p)) @ weights / 2), parameters, 50, "random")
    surrogate, (a, b) = Surrogate(gather(results, "loss")), rng.random((2, 4000, len(space)))
    at_a, at_b = (surrogate.predict(space.canonical(rows)) for rows in (a, b))
    for name, share in fanova.shares(surrogate, results.spec.parameters).items():
        mixed = surrogate.predict(space.canonical(np.where(np.array(space.names) == name, b, a)))
        assert share == pytest.approx(np.mean((at_b - at_b.mean()) * (mixed - at_a)) / at_a.var(), abs=0.07)
    formula = explain(results)["formula"]
    printed = [evaluated(formula["text"], space.names, space.decode(row)) for row in a[:500]]
    assert np.sqrt(np.mean((printed - at_a[:500]) ** 2)) == pytest.approx(formula["error"], rel=0.3)


def test_there_is_no_patch_where_a_task_owns_the_parameters():
    results = known("interaction")[0]
    owned = Results(results.study.model_copy(deep=True), results.trials)
    assert owned.spec and owned.counting and owned.ranked  # read while the parameters are still the study's own
    owned.study.spec.task = Task.model_construct()
    assert "patch" in of_kind(known("interaction")[1], "bound")["x"]
    assert "patch" not in of_kind(explain(owned), "bound")["x"]


def test_one_trial_that_learned_nothing_does_not_hide_the_rest():
    results = study(additive, trials=40, sampler="sobol")
    results.trials[7].status.metrics["loss"] = 30
    found = explain(results)
    assert found["diverged"] == 1
    assert [*found["importance"]][:2] == ["y", "x"]
    assert importance(results) == found["importance"]
