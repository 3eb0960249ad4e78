"""What a network costs to keep."""

from __future__ import annotations

from itertools import chain

from torch import nn


def model_mb(network: nn.Module) -> float:
    """Weights and buffers, with a shared one counted once. A pruned weight still takes its place."""
    return sum(tensor.nbytes for tensor in chain(network.parameters(), network.buffers())) / 1e6
