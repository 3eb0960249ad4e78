"""A chain of layers in three stages."""

from __future__ import annotations

from torch import nn

from halvard_tasks.architecture.choices import Choice, Shape
from halvard_tasks.architecture.spaces.layers import conv, halve, head, pool, separable, stem

WIDTHS = 32, 64, 64


def chain(shape: Shape, classes: int) -> nn.Module:
    layers = [stem(shape, WIDTHS[0])]
    for stage, width in enumerate(WIDTHS):
        if stage:
            layers += [halve(), conv(WIDTHS[stage - 1], width, 3)]
        layers += [_layer(f"layer{2 * stage + place}", width) for place in range(2)]
    return nn.Sequential(*layers, head(WIDTHS[-1], classes))


def _layer(name: str, width: int) -> Choice:
    dense = {f"conv{size}": conv(width, width, size) for size in (3, 5)}
    return Choice(name, {**dense, "separable3": separable(width, 3), "pool": pool(), "skip": nn.Identity()})
