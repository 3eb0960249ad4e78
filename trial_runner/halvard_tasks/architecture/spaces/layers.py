"""The parts that the built-in spaces share."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.choices import Shape

GRID = 4  # the head sees this many places a side; with only their mean, a network learns far slower


class Centre(nn.Module):
    """Pixels from 0..1 to -2..2. The batch norm after the first convolution fits the rest to the data."""

    def forward(self, images: Tensor) -> Tensor:
        return images * 4 - 2


class Zero(nn.Module):
    def forward(self, features: Tensor) -> Tensor:
        return torch.zeros_like(features)


class Depthwise(nn.Conv2d):
    def __init__(self, width: int, size: int, stride: int = 1) -> None:
        super().__init__(width, width, size, stride, size // 2, groups=width, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        if self.training and features.is_cpu and features.dtype == torch.bfloat16 and self.kernel_size[0] > 3:
            with torch.autocast("cpu", enabled=False):  # on a CPU, float32 trains this over twice as fast
                return super().forward(features.float()).bfloat16()
        return super().forward(features)


def conv(inputs: int, outputs: int, size: int, stride: int = 1, relu: bool = True) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), *([nn.ReLU()] if relu else []))


def separable(width: int, size: int) -> nn.Module:
    return nn.Sequential(Depthwise(width, size), *conv(width, width, 1))


def pool() -> nn.Module:
    return nn.MaxPool2d(3, 1, 1)


def halve() -> nn.Module:
    return nn.MaxPool2d(2, ceil_mode=True)


def stem(shape: Shape, width: int) -> nn.Module:
    """Shrinks an image to at most 32 pixels a side, so that the choices cost about the same for any."""
    channels, side = shape[0], max(shape[1:])
    layers = [Centre(), conv(channels, width, 5, 2 if side > 16 else 1)]
    while (side := (side + 1) // 2) > 32:
        layers.append(conv(width, width, 3, 2))
    return nn.Sequential(*layers)


def head(width: int, classes: int) -> nn.Module:
    return nn.Sequential(nn.AdaptiveAvgPool2d(GRID), nn.Flatten(), nn.Linear(width * GRID**2, classes))
