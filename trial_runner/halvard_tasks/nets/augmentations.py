"""Ways to disturb a batch. Inputs are standardised, targets one-hot or standardised, and `strength` in (0, 1]."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

Loss = Callable[[Tensor, Tensor], Tensor]  # of the network, given inputs and targets
Batch = tuple[Tensor, Tensor]

LONGEST_STEP = 0.2  # of FGSM, in standard deviations
MOST_CUT = 0.5


def none(inputs: Tensor, targets: Tensor, strength: float, loss: Loss) -> Batch:
    return inputs, targets


def mixup(inputs: Tensor, targets: Tensor, strength: float, loss: Loss) -> Batch:
    """Blends each row with its neighbour, which is a random one because batches are shuffled."""
    share = torch.distributions.Beta(strength, strength).sample((len(inputs), 1)).to(inputs.device)
    return inputs.lerp(inputs.roll(1, 0), share), targets.lerp(targets.roll(1, 0), share)


def cutmix(inputs: Tensor, targets: Tensor, strength: float, loss: Loss) -> Batch:
    cut = _cut(inputs, strength)
    share = cut.float().mean(1, keepdim=True)
    return torch.where(cut, inputs.roll(1, 0), inputs), targets.lerp(targets.roll(1, 0), share)


def cutout(inputs: Tensor, targets: Tensor, strength: float, loss: Loss) -> Batch:
    return inputs.masked_fill(_cut(inputs, strength), 0), targets


def fgsm(inputs: Tensor, targets: Tensor, strength: float, loss: Loss) -> Batch:
    """Adds a copy of each row, moved in the direction that hurts most."""
    probe = inputs.detach().requires_grad_()
    (slope,) = torch.autograd.grad(loss(probe, targets), probe)
    return torch.cat([inputs, inputs + LONGEST_STEP * strength * slope.sign()]), torch.cat([targets, targets])


def _cut(inputs: Tensor, strength: float) -> Tensor:
    """Each row loses its own share of cells, so that some stay as they will be at prediction time."""
    return torch.rand_like(inputs) < MOST_CUT * strength * torch.rand_like(inputs[:, :1])


BY_NAME = {augment.__name__: augment for augment in (none, mixup, cutmix, cutout, fgsm)}
