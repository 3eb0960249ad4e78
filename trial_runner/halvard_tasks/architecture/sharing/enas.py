"""ENAS (Pham et al. 2018): a recurrent controller draws children of the supernet, and learns by REINFORCE.

The controller stays on the host, which must know each path; its rewards are fetched once a block.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.choices import Choice
from halvard_tasks.architecture.sharing.search import Search, noisy

TRAVEL = 1.0  # Adam's rate times its steps
CHILDREN = 8  # judged in a turn
ENTROPY = 0.0001
HIDDEN = 32


class Controller(nn.Module):
    """Makes the choices in order, each in the light of those before. It starts out uniform."""

    def __init__(self, padding: Tensor) -> None:
        super().__init__()
        rows, columns = padding.shape
        self._padding = padding
        self.cell = nn.LSTMCell(HIDDEN, HIDDEN)
        self.embeddings = nn.Parameter(torch.randn(rows, columns, HIDDEN))
        self.heads = nn.Parameter(torch.zeros(rows, HIDDEN, columns))
        self.biases = nn.Parameter(torch.zeros(rows, columns))

    def forward(self, count: int, greedy: bool = False) -> tuple[Tensor, Tensor]:
        """Paths (count, choices), and every option's log probability along them (count, choices, options)."""
        last, state, taken, scores = torch.zeros(count, HIDDEN), None, [], []
        for row, padding in enumerate(self._padding):
            state = self.cell(last, state)
            logits = state[0] @ self.heads[row] + self.biases[row] + padding
            taken.append((logits if greedy else noisy(logits, 1)[0]).argmax(1))
            scores.append(logits.log_softmax(1))
            last = self.embeddings[row, taken[-1]]
        return torch.stack(taken, 1), torch.stack(scores, 1)


def reinforce_loss(taken: Tensor, scores: Tensor, rewards: Tensor) -> Tensor:
    """The baseline is the turn's mean: in a short search a moving average would trail the improving weights."""
    entropy = -(scores.exp() * scores).sum((1, 2))
    return -((rewards - rewards.mean()) * (taken * scores).sum((1, 2)) + ENTROPY * entropy).mean()


class Enas(Search):
    BLOCK = 8
    _child: list[int] | None = None  # only while it is judged

    def _learner(self, rate: float, turns: int) -> tuple[nn.Module, torch.optim.Optimizer]:
        controller = Controller(self._padding)
        return controller, torch.optim.Adam(controller.parameters(), rate * min(0.1, TRAVEL / turns))

    def _logits(self) -> Tensor:
        scores: Tensor = self.architecture(1, greedy=True)[1][0]
        return scores

    @torch.no_grad()
    def _prepare(self) -> None:
        self._child, self._paths = None, self.architecture(self.BLOCK)[0].tolist()

    def _route(self, choice: Choice, *inputs: Any) -> Tensor:
        path = self._child or self._paths[self._step % self.BLOCK]
        return self._run(choice, path[self._rows[choice.name]], inputs)

    def _learn(self) -> None:
        paths, scores = self.architecture(CHILDREN)
        batch = next(self._batches)  # one for all, so that the children differ by design and not by luck
        accuracies = torch.stack([self._accuracy(path, *batch) for path in paths.tolist()]).cpu()
        taken = nn.functional.one_hot(paths, scores.shape[-1]).float()
        self._optimizer.zero_grad()
        torch.autograd.backward(reinforce_loss(taken, scores, accuracies - self._excess(taken)))
        self._optimizer.step()

    @torch.no_grad()
    def _accuracy(self, path: list[int], images: Tensor, labels: Tensor) -> Tensor:
        """The mean probability of the right class, which tells children apart on fewer images than a count does."""
        self._child = path
        return (-self._loss(images, labels, "none")).exp().mean()
