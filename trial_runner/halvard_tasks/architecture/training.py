"""Training one fixed network, an epoch at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.data import Split
from halvard_tasks.architecture.devices import mixed_precision, seeded

BATCH = 128
LEAST_BATCH = 16
MOST_PIXELS = 32 * 224 * 224  # in a batch
WARM_UP = 0.2  # of all steps
SETTLING_STEPS = 50  # after fewer, batch norm's running statistics still lag behind the weights
SHIFTING_EPOCHS = 20  # a shorter training has no time to gain from shifted images


def batch_size(split: Split) -> int:
    """Smaller for few images, so that an epoch has enough steps, and for large ones, so that they fit in memory."""
    height, width = split.images.shape[2:]
    return max(LEAST_BATCH, min(BATCH, len(split) // 32, MOST_PIXELS // (height * width)))


class Trainer:
    """`rate` is the peak for a full batch. `after_step` runs after each update. `flip` mirrors half of the images."""

    def __init__(
        self,
        network: nn.Module,
        train: Split,
        epochs: int,
        seed: int,
        rate: float = 0.01,
        after_step: Callable[[], None] | None = None,
        flip: bool = False,
    ) -> None:
        self._train, self._device, self._seed, self._after_step = train, train.labels.device, seed, after_step
        self.network = network.to(self._device).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.done = 0
        self._epochs, self._flip, self._batch = epochs, flip, batch_size(train)
        self._steps = max(1, len(train) // self._batch)  # in an epoch
        self._rate = rate * math.sqrt(self._batch / BATCH)
        groups = [
            {
                "params": [weight for weight in network.parameters() if (weight.ndim > 1) == decays],
                "weight_decay": decay,
            }
            for decays, decay in ((True, 0.05), (False, 0))  # biases and scales do not decay
        ]
        self._optimizer = torch.optim.AdamW(groups, fused=True)

    def epoch(self) -> float:
        """The mean loss. Reading it is the only time that the host waits for the device."""
        self.network.train()
        total = torch.zeros((), device=self._device)
        with seeded(self._device, (self._seed * 100_003 + self.done) % 2**63):
            for step, (images, labels) in enumerate(self._batches(), self.done * self._steps):
                total += self._step(self._augmented(images), labels, step)
            if self._steps < SETTLING_STEPS:
                with mixed_precision(self._device):
                    torch.optim.swa_utils.update_bn(self._batches(), self.network)
        self.done += 1
        if not math.isfinite(loss := float(total) / self._steps):
            raise FloatingPointError(f"training diverged: the loss of epoch {self.done} is {loss}")
        return loss

    def state_dict(self) -> dict[str, Any]:
        return {"network": self.network.state_dict(), "optimizer": self._optimizer.state_dict(), "done": self.done}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self._optimizer.load_state_dict(state["optimizer"])
        self.done = state["done"]

    def _batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        return self._train.batches(self._batch, torch.default_generator)

    def _step(self, images: Tensor, labels: Tensor, step: int) -> Tensor:
        progress = (step + 0.5) / (self._epochs * self._steps)
        for group in self._optimizer.param_groups:
            group["lr"] = self._rate * max(0, min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP)))
        with mixed_precision(self._device):
            loss = nn.functional.cross_entropy(self.network(images), labels, label_smoothing=0.05)
        self._optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        self._optimizer.step()
        if self._after_step:
            self._after_step()
        return loss.detach()

    def _augmented(self, images: Tensor) -> Tensor:
        if self._flip:
            images = torch.where(torch.rand(len(images), 1, 1, 1, device=self._device) < 0.5, images.flip(3), images)
        if self._epochs >= SHIFTING_EPOCHS:
            # One shift for the whole batch, drawn on the host. What is padded on one side is cut from the other.
            down, right = (int(torch.randint(-(side // 14), side // 14 + 1, ())) for side in images.shape[2:])
            images = nn.functional.pad(images, (right, -right, down, -down))
        return images.contiguous(memory_format=torch.channels_last)


@torch.no_grad()
def logits(network: nn.Module, split: Split) -> Tensor:
    network.eval()
    with mixed_precision(split.labels.device):
        return torch.cat([network(images) for images, _ in split.batches(2 * batch_size(split))]).float()


def judge(network: nn.Module, split: Split) -> dict[str, float]:
    """An answer that is not a number counts as wrong, and makes the loss NaN."""
    scores = logits(network, split)
    right = (scores.argmax(1) == split.labels) & ~scores.isnan().any(1)
    return {"accuracy": float(right.float().mean()), "loss": float(nn.functional.cross_entropy(scores, split.labels))}
