"""An LSTM that makes the decisions in turn, each in the light of those before, and its gradient."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from halvard.search.dimensions import Array
from halvard.search.policy.decisions import SKIPPED, Options

HIDDEN = 16
IMPOSSIBLE = -1e9  # the logit of the options that pad a narrow step


class Controller:
    """Its `weights` are one vector, and it starts with all options equally likely."""

    def __init__(self, widths: Options, rng: np.random.Generator) -> None:
        steps, widest = len(widths), int(widths.max())
        self._shapes = [
            (steps, widest + 1, 4 * HIDDEN),
            (HIDDEN, 4 * HIDDEN),
            (steps, HIDDEN, widest),
            (steps, 1, widest),
        ]
        self._ends = np.cumsum([np.prod(shape) for shape in self._shapes])
        self._padding = np.where(np.arange(widest) < widths[:, None, None], 0, IMPOSSIBLE)
        self.weights = np.zeros(self._ends[-1])
        self._embeddings, self._recurrent, self._heads, self._biases = self._parts(self.weights)
        self._embeddings[:] = rng.uniform(-1, 1, self._embeddings.shape)
        self._recurrent[:] = rng.uniform(-0.3, 0.3, self._recurrent.shape)

    def policy(self, straying: Array, rng: np.random.Generator) -> Callable[[int, Options], Options]:
        """For one `Decisions.play`, with an episode for each chance that a decision is left to luck."""
        state = np.zeros((2, len(straying), HIDDEN))

        def decide(step: int, taken: Options) -> Options:
            before = taken[:, step - 1] if step else np.full(len(taken), SKIPPED)
            state[:] = self._advance(self._embeddings[step, before], *state)[:2]
            logits = (state[0] @ self._heads[step] + self._biases[step]) * (rng.random(len(taken)) >= straying)[:, None]
            return np.asarray((logits + self._padding[step] + rng.gumbel(size=logits.shape)).argmax(axis=1))

        return decide

    def gain(self, taken: Options, advantages: Array, bonus: float) -> tuple[float, Array]:
        """The mean over episodes of advantage * log-probability + bonus * entropy, and its gradient."""
        steps, taken = np.arange(taken.shape[1])[:, None], taken.T
        before = np.vstack([np.full(len(advantages), SKIPPED), taken[:-1]])
        inputs = self._embeddings[steps, before]
        hidden, cells = np.zeros((2, len(steps) + 1, len(advantages), HIDDEN))
        gates = np.empty_like(inputs)
        for step, given in enumerate(inputs):
            hidden[step + 1], cells[step + 1], gates[step] = self._advance(given, hidden[step], cells[step])

        logits = hidden[1:] @ self._heads + self._biases + self._padding
        logits -= logits.max(axis=2, keepdims=True)
        logs = logits - np.log(np.exp(logits).sum(axis=2, keepdims=True))
        chances, chosen = np.exp(logs), taken[:, :, None] == np.arange(logs.shape[2])
        entropy, advantage = -(chances * logs).sum(axis=2, keepdims=True), advantages[:, None]
        share = (taken != SKIPPED)[:, :, None] / len(advantages)
        gain = (share * (advantage * (chosen * logs).sum(axis=2, keepdims=True) + bonus * entropy)).sum()
        by_logits = share * (advantage * (chosen - chances) - bonus * chances * (logs + entropy))

        gradient = np.zeros_like(self.weights)
        embeddings, recurrent, heads, biases = self._parts(gradient)
        by_inputs = self._through_time(by_logits @ self._heads.transpose(0, 2, 1), cells, gates)
        np.add.at(embeddings, (steps, before), by_inputs)
        recurrent[:] = hidden[:-1].reshape(-1, HIDDEN).T @ by_inputs.reshape(-1, 4 * HIDDEN)
        heads[:], biases[:] = hidden[1:].transpose(0, 2, 1) @ by_logits, by_logits.sum(axis=1, keepdims=True)
        return float(gain), gradient

    def _advance(self, given: Array, hidden: Array, cell: Array) -> tuple[Array, Array, Array]:
        gates = expit(given + hidden @ self._recurrent)
        admit, keep, news, show = _quarters(gates)
        cell = keep * cell + admit * (2 * news - 1)  # a tanh, by way of the same sigmoid
        return show * np.tanh(cell), cell, gates

    def _through_time(self, by_hidden: Array, cells: Array, gates: Array) -> Array:
        """From the gradient by each step's output to that by its input."""
        (admit, keep, news, show), squashed = _quarters(gates), np.tanh(cells[1:])
        slopes = np.concatenate([2 * news - 1, cells[:-1], 2 * admit, squashed], axis=2) * gates * (1 - gates)
        through_cell = show * (1 - squashed**2)
        later_hidden, later_cell = np.zeros((2, *by_hidden.shape[1:]))
        for step in reversed(range(len(gates))):
            hidden = by_hidden[step] + later_hidden
            cell = later_cell + hidden * through_cell[step]
            slopes[step] *= np.concatenate([cell, cell, cell, hidden], axis=1)
            later_hidden, later_cell = slopes[step] @ self._recurrent.T, cell * keep[step]
        return np.asarray(slopes)

    def _parts(self, vector: Array) -> list[Array]:
        """Views of it: the embedding of the option before each step, the recurrent matrix, the heads, the biases."""
        return [*map(np.reshape, np.split(vector, self._ends[:-1]), self._shapes)]


def _quarters(gates: Array) -> list[Array]:
    return [gates[..., start : start + HIDDEN] for start in range(0, 4 * HIDDEN, HIDDEN)]
