"""A chain of layers in three stages."""

from __future__ import annotations

from torch import nn

from halvard_tasks.architecture.choices import Choice, Shape


def _conv(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def chain(shape: Shape, classes: int) -> nn.Module:
    layers: list[nn.Module] = [nn.BatchNorm2d(shape[0], affine=False)]
    for stage, (before, width) in enumerate([(shape[0], 16), (16, 32), (32, 64)]):
        layers.append(_conv(before, width, 3, 2 if stage else 1))
        for place in range(2):
            options = {"conv3": _conv(width, width, 3), "conv5": _conv(width, width, 5), "skip": nn.Identity()}
            layers.append(Choice(f"layer{2 * stage + place}", options))
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, classes))
