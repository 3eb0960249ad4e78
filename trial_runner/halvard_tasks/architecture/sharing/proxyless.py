"""ProxylessNAS (Cai et al. 2019): one option of each choice trains, and two compete for its probability.

The logits stay on the host, which must know each path; the gates' gradients are fetched once a block.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.choices import Choice
from halvard_tasks.architecture.sharing.search import Logits, Search, noisy

TRAVEL = 6.0  # Adam's rate times its steps: how far a logit can move in a search
CONTESTS = 4  # held-out batches in a turn


def logit_gradient(gate_gradient: Tensor, probabilities: Tensor) -> Tensor:
    """The paper's estimate: dL/da_i = sum over j of dL/dg_j p_j (delta_ij - p_i)."""
    return probabilities * (gate_gradient - (gate_gradient * probabilities).sum(-1, keepdim=True))


class Proxyless(Search):
    BLOCK = 8
    _gates: Tensor | None = None  # only during a contest: 1 for each choice's active option, 0 for its rival

    def _learner(self, rate: float, turns: int) -> tuple[nn.Module, torch.optim.Optimizer]:
        logits = Logits(self._padding)
        self._alpha = logits.alpha
        # Momentum would move the options that took no part in a contest.
        return logits, torch.optim.Adam(logits.parameters(), rate * TRAVEL / (turns * CONTESTS), (0.0, 0.999))

    def _prepare(self) -> None:
        self._gates, self._paths = None, noisy(self._logits(), self.BLOCK).argmax(-1).tolist()

    def _route(self, choice: Choice, *inputs: Any) -> Tensor:
        row = self._rows[choice.name]
        if self._gates is None:
            return self._run(choice, self._paths[self._step % self.BLOCK][row], inputs)
        active, rival = self._pairs[row]
        with torch.no_grad():
            other = self._run(choice, rival, inputs)
        return self._gates[row, 0] * self._run(choice, active, inputs) + self._gates[row, 1] * other

    def _learn(self) -> None:
        if self._padding.shape[1] == 1:
            return
        contests = noisy(self._logits(), CONTESTS).topk(2).indices
        gradients = torch.stack([self._contest(pairs) for pairs in contests]).cpu()
        for pairs, gradient in zip(contests, gradients, strict=True):
            self.update(pairs, gradient)

    def _contest(self, pairs: Tensor) -> Tensor:
        self._pairs = pairs.tolist()
        self._gates = torch.eye(1, 2, device=self._device).repeat(len(pairs), 1).requires_grad_()
        return torch.autograd.grad(self._loss(*next(self._batches)), self._gates, materialize_grads=True)[0]

    def update(self, pairs: Tensor, gate_gradient: Tensor) -> None:
        """Moves probability within each choice's pair of options, and leaves that of the others as it was."""
        logits = self._logits().detach()
        probabilities, before = logits.softmax(1).requires_grad_(), logits.gather(1, pairs)
        (slowness,) = torch.autograd.grad(self._excess(probabilities), probabilities)
        gradient = logit_gradient(gate_gradient + slowness.gather(1, pairs), before.softmax(1))
        self._alpha.grad = torch.zeros_like(logits).scatter(1, pairs, gradient)
        self._optimizer.step()
        with torch.no_grad():
            shift = before.logsumexp(1, True) - self._logits().gather(1, pairs).logsumexp(1, True)
            self._alpha.scatter_add_(1, pairs, shift.expand(-1, 2))
