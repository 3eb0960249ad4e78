"""Funnel MLPs and ResNets (Zimmer et al. 2021), with the structural regularisers of Kadra et al. (2021)."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor, nn

LAST_SURVIVAL = 0.5  # of ShakeDrop's deepest block; the chance falls linearly from the first


def funnel(first: int, last: int, layers: int) -> list[int]:
    return [round(first + (last - first) * layer / max(layers - 1, 1)) for layer in range(layers)]


def shake(values: Tensor, forward: Tensor, backward: Tensor) -> Tensor:
    """Scales `values` by `forward`, and their gradient by `backward`."""
    return backward * values + ((forward - backward) * values).detach()


class Block(nn.Module):
    def __init__(self, shortcut: nn.Module, branches: list[nn.Module], survival: float) -> None:
        super().__init__()
        self.shortcut, self.branches, self.survival = shortcut, nn.ModuleList(branches), survival

    def forward(self, inputs: Tensor) -> Tensor:
        change, *others = (branch(inputs) for branch in self.branches)
        if others:  # Shake-Shake
            gap = change - others[0]
            change = others[0] + (shake(gap, _uniform(gap), _uniform(gap)) if self.training else gap / 2)
        elif not self.training:
            change = self.survival * change
        elif self.survival < 1 and torch.rand(()) > self.survival:  # ShakeDrop
            change = shake(change, 2 * _uniform(change) - 1, _uniform(change))
        outputs: Tensor = self.shortcut(inputs) + change
        return outputs


def _uniform(rows: Tensor) -> Tensor:
    return torch.rand_like(rows[:, :1])


@dataclass(frozen=True)
class Architecture:
    widths: list[int]  # of an MLP's layers, or of a ResNet's groups
    blocks: int  # in each group
    skip: str
    batch_norm: bool
    dropout: float

    def build(self, inputs: int, outputs: int) -> nn.Sequential:
        body = self._plain(inputs) if self.skip == "none" else self._residual(inputs)
        return nn.Sequential(*body, nn.Linear(self.widths[-1], outputs))

    def _plain(self, inputs: int) -> list[nn.Module]:
        sizes = zip([inputs, *self.widths], self.widths, strict=False)
        return [part for before, after in sizes for part in (nn.Linear(before, after), *self._activation(after))]

    def _residual(self, inputs: int) -> list[nn.Module]:
        widths = [width for width in self.widths for _ in range(self.blocks)]
        body: list[nn.Module] = [nn.Linear(inputs, widths[0])]
        for depth, (before, after) in enumerate(zip([widths[0], *widths], widths, strict=False), 1):
            shortcut = nn.Identity() if before == after else nn.Linear(before, after)
            branches = [self._branch(before, after) for _ in range(2 if self.skip == "shake_shake" else 1)]
            survival = 1 - (1 - LAST_SURVIVAL) * depth / len(widths) if self.skip == "shake_drop" else 1
            body.append(Block(shortcut, branches, survival))
        return [*body, *self._activation(widths[-1])]

    def _branch(self, before: int, after: int) -> nn.Module:
        return nn.Sequential(nn.Linear(before, after), *self._activation(after), nn.Linear(after, after))

    def _activation(self, width: int) -> list[nn.Module]:
        norm = [nn.BatchNorm1d(width)] if self.batch_norm else []
        return [*norm, nn.ReLU(), *([nn.Dropout(self.dropout)] if self.dropout else [])]
