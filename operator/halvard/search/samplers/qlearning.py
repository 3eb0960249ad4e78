"""MetaQNN (Baker 2017): tabular Q-learning with replay. A state is the step and the last option taken, the reward
comes at the end, and each decision is the best known but for a chance that falls as the budget goes.

Departures:
- That chance is 1 for a smaller part of the budget, and the learning rate is higher, to suit a hundred trials.
- A target is mostly the episode's own return (Peng's Q(lambda)). The best next value alone comes to be the same for
  every early option, since the state forgets them.
- An option's value in a state starts from its value in all the states of that step, so that few visits are enough.
"""

import numpy as np

from halvard.search.dimensions import Array
from halvard.search.policy.decisions import SKIPPED, Options
from halvard.search.samplers.agent import Agent
from halvard.search.samplers.base import Request

START = 0.5
RATE, STATE_RATE = 0.3, 0.05  # of an option in any state, and then in one
TRACE = 0.95  # lambda
PROGRESS, EPSILON = (0.1, 0.3, 1), (1, 0.15, 0.1)


class QLearning(Agent):
    def play(self, taken: Options, rewards: Array, straying: Array, request: Request) -> Array:
        rng, tables = request.rng, values(taken, rewards, self.decisions.widths)
        epsilon = np.maximum(np.interp(request.progress, PROGRESS, EPSILON), straying)

        def decide(step: int, taken: Options) -> Options:
            known = tables[step][_states(taken, step)] * (rng.random(len(taken)) >= epsilon)[:, None]
            return np.asarray((known + 1e-9 * rng.random(known.shape)).argmax(axis=1))  # luck breaks the ties

        return self.decisions.play(decide, len(straying), rng)


class Values:
    """Q at one step. Only the rows that are asked for are worked out, as two long lists would make a huge table."""

    def __init__(self, states: Options, options: Options, targets: Array, width: int) -> None:
        self._states, self._visits = states, (options[:, None] == np.arange(width)).astype(float)
        self._totals = self._visits * targets[:, None]
        self._anywhere = learnt(START, self._visits.sum(axis=0), self._totals.sum(axis=0), RATE)

    def __getitem__(self, states: Options) -> Array:
        distinct, places = np.unique(states, return_inverse=True)
        there = (distinct[:, None] == self._states).astype(float)
        return learnt(self._anywhere, there @ self._visits, there @ self._totals, STATE_RATE)[places]


def values(taken: Options, rewards: Array, widths: Options) -> list[Values]:
    """For each step. They are learnt last step first."""
    tables, targets = list[Values](), rewards.copy()
    for step in reversed(range(len(widths))):
        played = taken[:, step] != SKIPPED
        states = _states(taken, step)[played]
        tables.append(Values(states, taken[played, step], targets[played], widths[step]))
        targets[played] = TRACE * targets[played] + (1 - TRACE) * tables[-1][states].max(axis=1)
    return tables[::-1]


def learnt(start: Array | float, visits: Array, totals: Array, rate: float) -> Array:
    """After `Q += rate * (target - Q)` for each visit, on average over the orders in which they could be replayed."""
    return np.asarray(start + (1 - (1 - rate) ** visits) * (totals / np.maximum(visits, 1) - start))


def _states(taken: Options, step: int) -> Options:
    """One more than the last option that each episode took before this step, or 0."""
    if not step:
        return np.zeros(len(taken), np.intp)
    back = (taken[:, :step][:, ::-1] != SKIPPED).argmax(axis=1)
    return np.asarray(taken[np.arange(len(taken)), step - 1 - back] + 1)
