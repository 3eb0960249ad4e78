"""Accuracy under the fast gradient sign method."""

from __future__ import annotations

import copy

import torch
from torch import nn

from halvard_tasks.architecture.data import Split
from halvard_tasks.architecture.training import batch_size


def adversarial_accuracy(network: nn.Module, split: Split, epsilon: float) -> float:
    """The share that is right both before and after each pixel, from 0 to 1, moves by `epsilon` to raise the loss."""
    device = split.labels.device
    network = copy.deepcopy(network).to(device).eval().requires_grad_(False)
    right = torch.zeros((), dtype=torch.int64, device=device)
    for images, labels in split.batches(batch_size(split)):
        with torch.enable_grad():
            scores = network(images.requires_grad_())
            # This rises with the cross-entropy, so its gradient has the same signs, but certainty cannot round it to 0.
            own = labels[:, None]
            doubt = scores.scatter(1, own, -torch.inf).logsumexp(1).sum() - scores.gather(1, own).sum()
            (slope,) = torch.autograd.grad(doubt, images)
        attacked = (images.detach() + epsilon * slope.sign()).clamp(0, 1)
        right += ((scores.argmax(1) == labels) & (network(attacked).argmax(1) == labels)).sum()
    return int(right) / len(split)
