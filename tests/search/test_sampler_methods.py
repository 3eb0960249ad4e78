"""Each sampler's own checks."""

import itertools
import math

import numpy as np
import pytest

from halvard import Search
from halvard.search import pareto
from halvard.search.density import Parzen
from halvard.search.knowledge import Knowledge
from halvard.search.samplers import SAMPLERS, forest, nsga2
from halvard.search.samplers.base import Request
from halvard.search.samplers.cmaes import Gaussian
from halvard.search.table import Table
from tests.support.searching import MINIMIZE, X, drive, epochs, restarted, spec

Y = X | {"name": "y"}
SWITCH = {"name": "switch", "type": "categorical", "values": ["off", "on"]}
NAN = math.nan


def run(sampler, parameters, trials, loss, workers=1, settings=None, **rest):
    manifest = spec(parameters, sampler, budget={"trials": trials}, **rest)
    manifest["search"] |= settings or {}
    search = Search(manifest)
    return search, [job.params for job in drive(search, lambda job, step: loss(**job.params), workers)]


def table(rows, losses, excesses=None):
    """Of trials that have ended. `losses` are by line, rung and objective."""
    lines = len(rows)
    excesses = np.zeros((lines, 0)) if excesses is None else np.array(excesses, float)
    nothing = (np.zeros(lines, kind) for kind in (float, int, bool, bool))
    return Table(np.array(rows, float), np.array(losses, float), excesses, *nothing)


def own_sampler(scheduler, parameters, most):
    search = Search(spec(parameters, "auto", scheduler, fidelity=epochs(most)))
    return SAMPLERS[scheduler](search.history, search.spec.search, Knowledge(search.spec, search.history))


def test_sobol_points_fill_every_bin():
    _, tried = run("sobol", [X, Y], 128, lambda x, y: x)
    for name in "xy":
        assert {int(params[name] * 128) for params in tried} == set(range(128))


def test_a_grid_over_a_log_scale_has_round_numbers():
    _, tried = run("grid", [{"name": "lr", "type": "float", "min": 1e-6, "max": 1e-2, "log": True}], 5, lambda lr: 1)
    assert [params["lr"] for params in tried] == [1e-6, 1e-5, 1e-4, 1e-3, 1e-2]


def test_a_grid_is_refined_between_the_neighbours_of_its_best_point():
    _, tried = run("grid", [X], 9, lambda x: (x - 0.3) ** 2)
    assert [params["x"] for params in tried] == [0, 0.25, 0.5, 0.75, 1, 0.125, 0.375, 0.1875, 0.3125]


@pytest.mark.parametrize("workers", [1, 8])
def test_a_grid_goes_back_for_a_dip_that_it_stepped_over(workers):
    search, tried = run("grid", [X], 120, lambda x: min(x + 0.1, 10 * abs(x - 0.81)), workers)
    assert search.best.params["x"] == pytest.approx(0.81, abs=1e-3)
    assert all(round(params["x"] * 2**20, 4).is_integer() for params in tried), "all are points of some grid"


def test_a_grid_refines_only_the_best_branch_and_survives_a_restart():
    parameters = [SWITCH, X, Y | {"when": {"switch": ["on"]}}]
    search, tried = run("grid", parameters, 90, lambda switch, x, y=2: abs(x - 0.3) + abs(y - 0.6))
    assert all(params["switch"] == "on" for params in tried[30:]) and search.best.score < 0.03
    longer = search.spec.model_copy(update={"budget": search.spec.budget.model_copy(update={"trials": 91})})
    again = restarted(search)
    search.update(longer)
    again.update(longer)
    assert search.ask().params == again.ask().params


@pytest.mark.parametrize("log", [False, True])
def test_a_long_integer_range_is_refined_and_in_the_end_tried_whole(log):
    search, tried = run(
        "grid", [{"name": "n", "type": "int", "min": 1, "max": 200, "log": log}], 999, lambda n: abs(n - 77)
    )
    values = [params["n"] for params in tried]
    assert (values[0], values[4]) == (1, 200) and 77 in values[:25]
    assert sorted(values) == list(range(1, 201)) and search.ending.reason == "SpaceExhausted"


def test_parzen_densities_integrate_to_one():
    space = Search(spec([X, SWITCH])).history.space
    density = Parzen(space, np.array([[0.02, 0.25], [0.7, 0.75], [np.nan, 0.75]]), 0.1)
    grid = np.array([[x, choice] for x in (np.arange(1000) + 0.5) / 1000 for choice in (0.25, 0.75)])
    assert np.exp(density.log_density(grid)).mean() == pytest.approx(1, abs=1e-4)


def test_tpe_does_not_jump_to_empty_regions():
    _, tried = run("tpe", [X, Y, X | {"name": "z"}], 100, lambda x, y, z: math.dist((x, y, z), (0.3, 0.3, 0.3)))
    assert sum(math.dist(params.values(), (0.3, 0.3, 0.3)) > 0.4 for params in tried[50:]) <= 3


def test_trees_predicting_one_and_three_give_mean_two_and_variance_one():
    mean, deviation = forest.belief(np.array([[1.0], [3.0]]))
    assert (mean.item(), deviation.item() ** 2) == (2, 1)


def test_trees_tell_an_inactive_parameter_from_any_value():
    space, rows = Search(spec([X])).history.space, np.array([[NAN], [0], [0.5], [1]])
    trees = forest.Trees(space, np.tile(rows, (20, 1)), np.tile([5.0, 0, 0, 0], 20), np.random.default_rng(0))
    assert trees.predictions(rows).mean(axis=0).tolist() == [5, 0, 0, 0]


def test_the_forest_follows_each_acquisition():
    names = ("logei", "pi", "lcb", "mes")
    runs = [run("forest", [X, Y], 45, lambda x, y: math.hypot(x - 0.3, y - 0.6), 1, {"acquisition": n}) for n in names]
    assert len({str(tried) for _, tried in runs}) == 4
    assert all(search.best.score < 0.06 for search, _ in runs)


def test_the_gaussian_learns_the_direction_of_a_narrow_valley():
    rng, gaussian = np.random.default_rng(0), Gaussian(np.full(2, 0.5), np.zeros(2))
    for _ in range(50):
        points = gaussian.mean + gaussian.steps(8, rng)
        losses = 1e4 * (points @ [1, -1]) ** 2 + (points.sum(axis=1) - 0.4) ** 2
        gaussian.update(points[np.argsort(losses)[:4]], np.array([0.5, 0.3, 0.15, 0.05]))
    variances, axes = np.linalg.eigh(gaussian.covariance)
    assert gaussian.mean == pytest.approx([0.2, 0.2], abs=1e-3)
    assert variances[1] / variances[0] > 1000 and abs(axes[:, 1].sum()) == pytest.approx(math.sqrt(2), abs=0.01)


def test_cmaes_reaches_a_bound_and_restarts_once_it_has_collapsed():
    _, tried = run("cmaes", [X], 200, lambda x: x)
    after = list(itertools.dropwhile(lambda params: params["x"] > 1e-4, tried))
    assert any(params["x"] > 0.2 for params in after)


def test_cmaes_converges_with_more_workers_than_a_generation_has_trials():
    steps = {"name": "n", "type": "int", "min": 0, "max": 9}

    def loss(x, n, switch):
        return abs(x - 0.3) + abs(n - 7) + (switch == "off")

    assert run("cmaes", [X, steps, SWITCH], 200, loss, workers=12, settings={"population": 8})[0].best.score < 0.01


def test_crowding_is_the_sum_of_gaps_and_ignores_an_objective_with_no_range():
    assert nsga2.crowding(np.array([[1.0, 3, 7], [2, 2, 7], [3, 1, 7]])).tolist() == [math.inf, 2, math.inf]


def test_nsga2_orders_by_limits_then_rung_then_front_then_crowding():
    early = [[0, NAN], [NAN, NAN]]
    losses = [*([[9, NAN], pair] for pair in ([0, 0], [4, 4], [2, 2], [1, 3], [3, 1])), early]
    results = table(np.zeros((6, 1)), losses, excesses=[[1], [0], [0], [0], [0], [0]])
    assert nsga2.survivors(results, 6).tolist() == [3, 4, 2, 1, 5, 0]


def test_nsga2_covers_more_of_the_front_than_random_search():
    def zdt1(x, **rest):
        distance = 1 + 9 * np.mean([*rest.values()])
        return {"loss": x, "cost": distance * (1 - math.sqrt(x / distance))}

    def volume(sampler, settings=None):
        parameters = [X | {"name": name} for name in "xyzw"]
        objectives = [*MINIMIZE, {"metric": "cost", "direction": "minimize"}]
        search, _ = run(sampler, parameters, 300, zdt1, 4, settings, objectives=objectives)
        return pareto.hypervolume(search.history.table().losses[:, 0], np.ones(2))

    assert volume("nsga2", {"population": 16}) > volume("random") + 0.25


def test_nsga2_gets_past_its_random_start_in_a_short_study():
    bred, drawn = (drive(Search(spec(sampler=sampler))) for sampler in ("nsga2", "random"))
    assert bred[:10] == drawn[:10] and bred[10:] != drawn[10:]


@pytest.mark.parametrize(("promoted", "follows_the_larger"), [(20, True), (3, False)])
def test_when_rungs_disagree_bohb_follows_the_larger_once_it_has_enough_results(promoted, follows_the_larger):
    sampler, xs = own_sampler("bohb", [X], most=3), np.random.default_rng(0).random(60)
    results = table(xs[:, None], [[[x], [-x if line < promoted else NAN]] for line, x in enumerate(xs)])
    requests = (Request(60, 0, 0.5, False, np.random.default_rng(seed)) for seed in range(40))
    high = sum(next(iter(sampler.propose(results, request)))[0] > 0.5 for request in requests)
    assert high >= 28 if follows_the_larger else high <= 12


def test_priorband_leaves_less_to_chance_at_higher_rungs():
    sampler, nothing = own_sampler("priorband", [X], most=9), Table.empty(1, 3, 1, 0)
    assert [sampler.shares(nothing, rung) for rung in range(3)] == [(0.5, 0.5, 0), (0.25, 0.75, 0), (0.1, 0.9, 0)]


@pytest.mark.parametrize(("guess", "trusted"), [(0.1, True), (0.9, False)])
def test_priorband_trusts_a_prior_as_far_as_it_explains_the_best_results(guess, trusted):
    sampler, xs = own_sampler("priorband", [X | {"prior": {"value": guess}}], most=3), np.linspace(0, 1, 12)
    _, priors, best = sampler.shares(table(xs[:, None], [[[x], [x]] for x in xs]), 0)
    assert priors > 0.2 if trusted else priors < best / 100
