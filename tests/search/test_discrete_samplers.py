"""The checks of regularized evolution, Q-learning and the REINFORCE controller."""

import statistics

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard import Search
from halvard.search.policy.controller import Controller
from halvard.search.policy.decisions import SKIPPED, Decisions
from halvard.search.samplers import agent, evolution, qlearning
from tests.support.searching import MINIMIZE, X, drive, epochs, restarted, spec

LAYERS = [{"name": f"layer{layer}", "type": "categorical", "values": [0, 1, 2, 3]} for layer in range(6)]
NESTED = [
    {"name": "kernel", "type": "ordinal", "values": [1, 3, 5], "when": {"block": ["conv"]}},
    {"name": "block", "type": "categorical", "values": ["skip", "conv"]},
    {"name": "heads", "type": "int", "min": 1, "max": 6, "log": True},
    {"name": "width", "type": "int", "min": 8, "max": 512, "step": 8},
    X | {"when": {"kernel": [5]}},
]
each = pytest.mark.parametrize("sampler", ["evolution", "qlearning", "reinforce"])


def study(sampler, trials, parameters=LAYERS, **rest):
    return Search(spec(parameters, sampler, budget={"trials": trials, "failedTrials": trials}, **rest))


def total(job, step=1):
    return sum(job.params.values()) + 10 / step


def test_the_best_member_ages_out_and_is_still_the_winner():
    manifest = spec(LAYERS, "evolution", budget={"trials": 101})
    manifest["search"]["population"] = 100
    drive(search := Search(manifest), lambda job, step: job.trial)
    table = search.history.table()
    assert evolution.population(table[:100], 100).tolist() == list(range(100))
    assert evolution.population(table, 100).tolist() == list(range(1, 101))
    assert search.best.trial == 0


def test_a_child_differs_from_a_living_member_in_one_choice():
    manifest = spec(LAYERS, "evolution", budget={"trials": 40})
    manifest["search"]["population"] = 4
    rows = np.array([[*job.params.values()] for job in drive(Search(manifest), lambda job, step: job.trial)])
    assert all(1 in (rows[child - 4 : child] != rows[child]).sum(axis=1) for child in range(4, 40))


def test_a_terminal_reward_of_one_moves_q_by_the_rate():
    assert qlearning.learnt(0.5, np.array([1, 0, 2]), np.array([1, 0, 2]), 0.01) == pytest.approx([0.505, 0.5, 0.50995])


def test_q_depends_on_the_last_option_taken_and_reaches_the_first_step():
    taken = np.tile([[0, SKIPPED, 0], [0, SKIPPED, 1], [1, SKIPPED, 0], [1, SKIPPED, 1]], (20, 1))
    first, skipped, last = qlearning.values(taken, np.tile([0.6, 0, 0, 1], 20), np.array([2, 2, 2]))
    assert last[np.array([1, 2])].argmax(axis=1).tolist() == [0, 1]
    assert first[np.array([0])].argmax() == 1
    assert skipped[np.array([1])].tolist() == [[0.5, 0.5]]


def test_equal_logits_and_an_advantage_of_one_give_a_gradient_of_a_half():
    _, gradient = Controller(np.array([2]), np.random.default_rng(0)).gain(np.array([[0]]), np.ones(1), 0)
    assert gradient[-2:] == pytest.approx([0.5, -0.5])


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=5).map(np.array), st.integers(0, 999))
def test_the_controllers_gradient_is_the_numeric_one(widths, seed):
    rng = np.random.default_rng(seed)
    controller = Controller(widths, rng)
    controller.weights[:] = start = rng.normal(0, 0.5, len(controller.weights))
    episodes = rng.integers(SKIPPED, widths, (6, len(widths))), rng.normal(size=6), 0.3
    gradient = controller.gain(*episodes)[1]

    def gain(weights):
        controller.weights[:] = weights
        return controller.gain(*episodes)[0]

    for nudge in rng.normal(0, 1e-6, (5, len(start))):
        assert (gain(start + nudge) - gain(start - nudge)) / 2 == pytest.approx(gradient @ nudge, rel=1e-5, abs=1e-13)


def test_the_controller_learns_a_choice_that_depends_on_an_earlier_one():
    rng = np.random.default_rng(0)
    decisions = Decisions(study("reinforce", 1, LAYERS[:2]).history.space)
    controller = Controller(decisions.widths, rng)
    pairs = np.array([*np.ndindex(4, 4)])
    for _ in range(100):
        controller.weights += 5 * controller.gain(pairs, 1.0 * (pairs[:, 0] == pairs[:, 1]), 0)[1]
    first, second = decisions.taken(decisions.play(controller.policy(np.zeros(100), rng), 100, rng)).T
    assert (first == second).mean() > 0.9 and set(first) == {0, 1, 2, 3}


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 999))
def test_the_options_of_an_episode_are_read_back_from_its_setting(seed):
    rng, space, seen = np.random.default_rng(seed), study("qlearning", 1, NESTED).history.space, []
    decisions = Decisions(space)

    def policy(step, taken):
        seen.append(taken)
        return rng.integers(decisions.widths[step], size=len(taken))

    rows = decisions.play(policy, 16, rng)
    assert (decisions.taken(np.array([space.encode(space.decode(row)) for row in rows])) == seen[-1]).all()


def test_a_failure_earns_nothing_and_a_running_trial_is_left_out():
    search = study("qlearning", 9)
    for _ in range(4):
        search.ask()
    for trial, loss in ((3, 1), (0, 1e30)):
        search.report(trial, None, {"loss": loss})
        search.finish(trial)
    search.fail(2, "it crashed")
    lines, rewards = agent.replayed(search.history.table(), np.random.default_rng(0))
    assert lines.tolist() == [0, 2, 3] and rewards[1] == 0 < rewards[0] < rewards[2] == 1


def test_a_long_study_replays_a_bounded_memory_that_holds_its_best():
    drive(search := study("random", 600), total)
    lines, rewards = agent.replayed(search.history.table(), np.random.default_rng(0))
    assert len(lines) == 256 and lines[rewards.argmax()] == search.best.trial


@each
def test_a_restart_changes_nothing_amid_late_and_failed_results(sampler):
    rng, search, running = np.random.default_rng(0), study(sampler, 40), []
    for trial in range(40):
        expected = restarted(search).ask() if trial % 8 == 7 else None
        running.append(job := search.ask())
        assert expected in (None, job)
        if len(running) > 4:
            ended = running.pop(rng.integers(5))
            search.report(ended.trial, None, {"loss": total(ended) if ended.trial % 7 else np.nan})
            search.finish(ended.trial)


@each
def test_it_learns_from_pruned_trials_whose_short_runs_look_better(sampler):
    search = study(sampler, 70, fidelity=epochs(9))
    jobs = drive(search, lambda job, step: sum(job.params.values()) + 10 * step, workers=4)
    assert search.history.phases["Pruned"]
    assert statistics.mean(sum(job.params.values()) for job in jobs if job.trial >= 45) < 6  # 9 by chance


@each
def test_a_second_objective_has_a_say(sampler):
    def metrics(job, step):
        choices = [*job.params.values()]
        return {"loss": sum(choices[:3]), "size": sum(choices[3:])}

    jobs = drive(study(sampler, 70, objectives=[*MINIMIZE, {"metric": "size", "direction": "minimize"}]), metrics)
    assert all(statistics.mean(metrics(job, 1)[name] for job in jobs[35:]) < 3.5 for name in ("loss", "size"))


@each
def test_every_other_trial_of_the_start_follows_the_priors(sampler):
    jobs = drive(study(sampler, 8, [X | {"prior": {"value": 0.9, "confidence": "high"}}]))
    assert min(job.params["x"] for job in jobs[1::2]) > 0.7 > min(job.params["x"] for job in jobs[::2])
