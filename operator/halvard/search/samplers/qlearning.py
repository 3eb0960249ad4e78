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
RATE, STATE_RATE = 0.3, 0.05
TRACE = 0.95  # lambda
PROGRESS, EPSILON = (0.1, 0.4, 1), (1, 0.25, 0.1)


class QLearning(Agent):
    def play(self, taken: Options, rewards: Array, straying: Array, request: Request) -> Array:
        rng, tables = request.rng, values(taken, rewards, self.decisions.widths)
        epsilon = np.maximum(np.interp(request.progress, PROGRESS, EPSILON), straying)

        def decide(step: int, taken: Options) -> Options:
            known = tables[step][_states(taken, step)] * (rng.random(len(taken)) >= epsilon)[:, None]
            return np.asarray((known + 1e-9 * rng.random(known.shape)).argmax(axis=1))  # luck breaks the ties

        return self.decisions.play(decide, len(straying), rng)


def values(taken: Options, rewards: Array, widths: Options) -> list[Array]:
    """For each step, Q by state and option. They are learnt last step first."""
    tables, targets = list[Array](), rewards.copy()
    for step in reversed(range(len(widths))):
        played = taken[:, step] != SKIPPED
        states, options = _states(taken, step)[played], taken[played, step]
        anywhere = learnt(np.full(widths[step], START), options, targets[played], RATE)
        table = np.tile(anywhere, (widths[:step].max(initial=0) + 1, 1))
        table = learnt(table, states * widths[step] + options, targets[played], STATE_RATE)
        targets[played] = TRACE * targets[played] + (1 - TRACE) * table[states].max(axis=1)
        tables.append(table)
    return tables[::-1]


def learnt(table: Array, entries: Options, targets: Array, rate: float) -> Array:
    """After `Q += rate * (target - Q)` for each target, on average over the orders in which they could be replayed."""
    visits, totals = (np.bincount(entries, by, table.size).reshape(table.shape) for by in (None, targets))
    return np.asarray(table + (1 - (1 - rate) ** visits) * (totals / np.maximum(visits, 1) - table))


def _states(taken: Options, step: int) -> Options:
    """One more than the last option that each episode took before this step, or 0."""
    if not step:
        return np.zeros(len(taken), np.intp)
    back = (taken[:, :step][:, ::-1] != SKIPPED).argmax(axis=1)
    return np.asarray(taken[np.arange(len(taken)), step - 1 - back] + 1)
