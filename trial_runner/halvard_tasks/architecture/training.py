"""Training one fixed network, an epoch at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.data import Split
from halvard_tasks.architecture.devices import mixed_precision

BATCH = 128
JUDGING_BATCH = 500


class Trainer:
    """`after_step` runs after each update of the weights."""

    def __init__(
        self,
        network: nn.Module,
        train: Split,
        epochs: int,
        seed: int,
        rate: float = 0.01,
        after_step: Callable[[], None] | None = None,
    ) -> None:
        self._train, self._device, self._seed, self._after_step = train, train.labels.device, seed, after_step
        self.network = network.to(self._device).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.done = 0
        self._optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05, fused=True)
        steps = epochs * max(1, len(train) // BATCH)
        self._schedule = torch.optim.lr_scheduler.OneCycleLR(self._optimizer, rate, total_steps=steps + 4)

    def epoch(self) -> None:
        self.network.train()
        for images, labels in self._train.batches(BATCH, torch.Generator().manual_seed(self._seed * 1000 + self.done)):
            with mixed_precision(self._device):
                loss: Any = nn.functional.cross_entropy(self.network(images), labels, label_smoothing=0.05)
            self._optimizer.zero_grad()
            loss.backward()
            self._optimizer.step()
            self._schedule.step()
            if self._after_step:
                self._after_step()
        self.done += 1

    def state_dict(self) -> dict[str, Any]:
        parts = {"network": self.network, "optimizer": self._optimizer, "schedule": self._schedule}
        return {name: part.state_dict() for name, part in parts.items()} | {"done": self.done}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self._optimizer.load_state_dict(state["optimizer"])
        self._schedule.load_state_dict(state["schedule"])
        self.done = state["done"]


@torch.no_grad()
def logits(network: nn.Module, split: Split) -> Tensor:
    network.eval()
    with mixed_precision(split.labels.device):
        return torch.cat([network(images) for images, _ in split.batches(JUDGING_BATCH)]).float()


def judge(network: nn.Module, split: Split) -> dict[str, float]:
    scores = logits(network, split)
    accuracy = (scores.argmax(1) == split.labels).float().mean()
    return {"accuracy": float(accuracy), "loss": float(nn.functional.cross_entropy(scores, split.labels))}
