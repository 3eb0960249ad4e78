"""A sampler that learns a policy from rewards.

It learns anew from the trials for each suggestion. So nothing is lost in a restart, and a late result or a promotion
counts as if it had been known all along.
"""

from abc import abstractmethod
from collections.abc import Iterable

import numpy as np

from halvard.api.spec import SearchSettings
from halvard.search.dimensions import Array
from halvard.search.history import History
from halvard.search.knowledge import Knowledge
from halvard.search.pareto import Lines
from halvard.search.policy.decisions import Decisions, Options
from halvard.search.samplers.base import Learner, Request
from halvard.search.table import Table

STARTUP = 8
BEST, OTHERS = 64, 192  # the trials that are replayed, which puts a ceiling on the cost
EPISODES = 32
POWER = 2  # of the rank, so that the best trials stand out more than the worst


class Agent(Learner):
    def __init__(self, history: History, settings: SearchSettings, knowledge: Knowledge) -> None:
        super().__init__(history, settings, knowledge)
        self.decisions = Decisions(self.space)

    @abstractmethod
    def play(self, taken: Options, rewards: Array, straying: Array, request: Request) -> Array:
        """Learns from these episodes, oldest first, and gives a row for each of `straying`: the least chance that a
        decision is left to luck."""

    def propose(self, table: Table, request: Request) -> Iterable[Array]:
        lines, rewards = replayed(table, request.rng)
        if len(lines) < STARTUP or not rewards.any():
            return [self.draw(request)]
        # The second half is for when all that the policy favours is tried or forbidden.
        straying = np.concatenate([np.zeros(EPISODES), np.linspace(0.1, 0.6, EPISODES)])
        rows = self.play(self.decisions.taken(table.rows[lines]), rewards, straying, request)
        return [*self.shuffled(rows[:EPISODES], table, request), *rows[EPISODES:]]


def replayed(table: Table, rng: np.random.Generator) -> tuple[Lines, Array]:
    """Lines in order, and their rewards from 0 to 1. A trial with no result yet is left out, and a failure gets 0.

    A reward goes by rank, so that it needs no scale, and heeds the limits, the rungs and all the objectives.
    """
    ranked = table.scalarised(rng).ranked()
    lines = np.concatenate([ranked, np.flatnonzero(table.failed)])
    if len(lines) > BEST + OTHERS:
        others = BEST + np.sort(rng.choice(len(lines) - BEST, OTHERS, replace=False))
        lines = np.concatenate([lines[:BEST], lines[others]])
    rewards = np.where(table.failed[lines], 0, np.linspace(1, 0, len(lines), endpoint=False) ** POWER)
    order = np.argsort(lines)
    return lines[order], rewards[order]
