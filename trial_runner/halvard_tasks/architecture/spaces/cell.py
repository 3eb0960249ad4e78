"""One small graph of operations, repeated in three stages."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.choices import NONE, Choice, Shape
from halvard_tasks.architecture.spaces.layers import Zero, conv, halve, head, pool, separable, stem

NODES = 3
WIDTHS = 16, 32, 32, 64  # into each cell, and out of the last


class Cell(nn.Module):
    """Each node sums an edge from every earlier one. The output mixes the input too, so no design is disconnected."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        pairs = [(source, node) for node in range(1, NODES + 1) for source in range(node)]
        self.edges = nn.ModuleList(_edge(source, node, width) for source, node in pairs)
        self.mix = conv((NODES + 1) * width, outputs, 1)

    def forward(self, features: Tensor) -> Tensor:
        nodes, edges = [features], iter(self.edges)
        for _ in range(NODES):
            first, *others = [next(edges)(source) for source in nodes]
            nodes.append(sum(others, first))
        output: Tensor = self.mix(torch.cat(nodes, 1))
        return output


def cell(shape: Shape, classes: int) -> nn.Module:
    layers = [stem(shape, WIDTHS[0]), Cell(*WIDTHS[:2])]
    for stage in (1, 2):
        layers += [halve(), Cell(*WIDTHS[stage : stage + 2])]
    return nn.Sequential(*layers, head(WIDTHS[-1], classes))


def _edge(source: int, node: int, width: int) -> Choice:
    learned = {"conv3": conv(width, width, 3), "separable3": separable(width, 3)}
    return Choice(
        f"edge{source}_{node}", {**learned, "pool": pool(), "skip": nn.Identity(), NONE: Zero()}, f"node{node}"
    )
