"""A policy-gradient agent (REINFORCE) that learns to balance a pole, as a member of a population."""

import numpy as np
from cartpole import play

EPISODES = 16
SCALE = np.array([1, 1, 10, 1])  # the angle is small, and matters most


class Agent:
    def __init__(self, hidden, output):
        self.hidden, self.output = hidden, output

    def features(self, states):
        return np.tanh((states * SCALE) @ self.hidden)

    def chance_of_right(self, states):
        return (1 + np.tanh(self.features(states) @ self.output / 2)) / 2

    def learn(self, states, right, upright, lr, horizon):
        returns = upright.astype(float)
        for tick in reversed(range(len(returns) - 1)):
            returns[tick] += (1 - 1 / horizon) * returns[tick + 1]
        advantage = (returns - returns.mean(axis=1, keepdims=True))[upright]
        states, features = states[upright], self.features(states[upright])
        signal = (right[upright] - self.chance_of_right(states)) * advantage / (advantage.std() + 1e-8) / len(states)
        self.hidden += lr * (states * SCALE).T @ (np.outer(signal, self.output) * (1 - features**2))
        self.output += lr * features.T @ signal


def main(trial):
    rng, width = np.random.default_rng([trial.number, trial.start]), trial.params["width"]
    if trial.restored:  # its own checkpoint, or that of the better trial that it was copied from
        with np.load(trial.restored / "agent.npz") as weights:
            agent = Agent(**weights)
    else:
        agent = Agent(rng.normal(0, 0.5, (4, width)), np.zeros(width))
    for update in range(trial.start, trial.resource):
        states, right, upright = play(agent.chance_of_right, EPISODES, rng)
        # The settings come from the trial and never from the checkpoint, which may hold a donor's.
        agent.learn(states, right, upright, trial.params["lr"], trial.params["horizon"])
        if update + 1 == trial.resource:
            with trial.checkpoint(update + 1) as folder:
                np.savez(folder / "agent.npz", **vars(agent))
        trial.report(step=update + 1, reward=upright.sum(axis=0).mean())
