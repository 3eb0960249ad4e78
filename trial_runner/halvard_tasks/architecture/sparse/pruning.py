"""Magnitude pruning, and training that keeps the pruned weights at zero."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.data import Split
from halvard_tasks.architecture.training import Trainer


def _weights(network: nn.Module) -> list[Tensor]:
    """Kernels and matrices. Biases and scales are few, and stay whole."""
    return [weight.detach() for weight in network.parameters() if weight.ndim > 1]


def sparsity(network: nn.Module) -> float:
    """The share of the weights in kernels and matrices that are zero."""
    weights = _weights(network)
    return sum(int((weight == 0).sum()) for weight in weights) / max(1, sum(weight.numel() for weight in weights))


def prune(network: nn.Module, share: float) -> None:
    """Zeroes the smallest weights, in whichever layer they are."""
    weights = _weights(network)
    sizes = torch.cat([weight.abs().flatten() for weight in weights])
    cut = torch.zeros_like(sizes, dtype=torch.bool)
    cut[sizes.argsort()[: round(share * len(sizes))]] = True
    for weight, mask in zip(weights, cut.split([weight.numel() for weight in weights]), strict=True):  # type: ignore[no-untyped-call]
        weight.masked_fill_(mask.view(weight.shape), 0)


def masked_trainer(network: nn.Module, train: Split, epochs: int, seed: int, flip: bool = False) -> Trainer:
    """Weights that are zero now stay so. Without a mask after every step they would grow back."""

    def mask() -> None:
        for weight, cut in masks:
            weight.masked_fill_(cut, 0)

    trainer = Trainer(network, train, epochs, seed, after_step=mask, flip=flip)
    masks = [(weight, weight == 0) for weight in _weights(network)]  # only now, as the trainer has moved the weights
    return trainer
