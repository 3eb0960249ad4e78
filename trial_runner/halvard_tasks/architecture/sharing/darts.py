"""DARTS (Liu et al. 2019), to first order: every choice is a mixture, so the architecture has a gradient."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.choices import Choice
from halvard_tasks.architecture.data import Data, Split
from halvard_tasks.architecture.sharing.search import Logits, Search

TRAVEL = 3.0  # Adam's rate times its steps: how far a logit can move in a search


class Darts(Search):
    BLOCK = 1
    EDGES = 2

    def _splits(self, data: Data) -> tuple[Split, Split]:
        half = len(data.train) // 2
        return data.train[half:], data.train[:half]

    def _learner(self, rate: float, turns: int) -> tuple[nn.Module, torch.optim.Optimizer]:
        self._table = self._table.to(self._device)
        logits = Logits(self._padding.to(self._device))
        step = rate * TRAVEL / turns
        return logits, torch.optim.Adam(logits.parameters(), step, (0.5, 0.999), weight_decay=0.001, fused=True)

    def _prepare(self) -> None:
        self._mixture = self._logits().detach().softmax(1)

    def _route(self, choice: Choice, *inputs: Any) -> Tensor:
        shares = self._mixture[self._rows[choice.name]]
        first, *rest = (shares[at] * self._run(choice, at, inputs) for at in range(len(choice.options)))
        return sum(rest, first)

    def _learn(self) -> None:
        self._mixture = self._logits().softmax(1)
        loss = self._loss(*next(self._batches)) + self._excess(self._mixture)
        self._optimizer.zero_grad()
        torch.autograd.backward(loss, inputs=list(self.architecture.parameters()))
        self._optimizer.step()
