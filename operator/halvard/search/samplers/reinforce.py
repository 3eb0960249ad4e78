"""The REINFORCE controller (Zoph and Le 2017): an LSTM makes the decisions, and ascends
(reward - baseline) * the gradient of their log-probability, with a bonus for entropy. The baseline is a moving average.

Departures:
- It goes through the trials in their order, in a fixed number of batches. A late result is so learnt where its trial
  was drawn, and not by a controller that has since moved on.
- Steps are of a set length, which grows as the budget goes. The paper's rate needs thousands of trials.
"""

import numpy as np

from halvard.search.dimensions import Array
from halvard.search.policy.controller import Controller
from halvard.search.policy.decisions import Options
from halvard.search.samplers.agent import Agent
from halvard.search.samplers.base import Request

BATCHES = 6
FIRST_RATE, LAST_RATE = 0.5, 1.5
DECAY = 0.5  # of the baseline, for each batch
ENTROPY_BONUS = 0.01


class Reinforce(Agent):
    def play(self, taken: Options, rewards: Array, straying: Array, request: Request) -> Array:
        controller = Controller(self.decisions.widths, request.rng)
        rate = np.interp(request.progress, (0, 1), (FIRST_RATE, LAST_RATE)) * np.sqrt(taken.shape[1])
        batches = np.array_split(np.arange(len(taken)), BATCHES)
        baseline = rewards[batches[0]].mean()
        for batch in batches:
            baseline = DECAY * baseline + (1 - DECAY) * rewards[batch].mean()
            _, gradient = controller.gain(taken[batch], rewards[batch] - baseline, ENTROPY_BONUS)
            controller.weights += rate * gradient / (np.linalg.norm(gradient) + 1e-3)
        return self.decisions.play(controller.policy(straying, request.rng), len(straying), request.rng)
