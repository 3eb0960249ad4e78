"""Inverted bottlenecks, as in MobileNetV2, with a choice of kernel and expansion for each."""

from __future__ import annotations

from torch import Tensor, nn

from halvard_tasks.architecture.choices import Choice, Shape
from halvard_tasks.architecture.spaces.layers import Depthwise, conv, head, stem

BLOCKS = [(16, 16, 1), (16, 32, 2), (32, 32, 1), (32, 32, 1), (32, 48, 2), (48, 48, 1)]  # inputs, outputs, stride
KERNELS, EXPANSIONS = (3, 5), (2, 4)


class Residual(nn.Module):
    def __init__(self, body: nn.Module) -> None:
        super().__init__()
        self.body = body

    def forward(self, features: Tensor) -> Tensor:
        output: Tensor = features + self.body(features)
        return output


def mobile(shape: Shape, classes: int) -> nn.Module:
    first = stem(shape, BLOCKS[0][0])
    blocks = [_block(f"block{place}", *block) for place, block in enumerate(BLOCKS)]
    return nn.Sequential(first, *blocks, conv(BLOCKS[-1][1], 64, 1), head(64, classes))


def _block(name: str, inputs: int, outputs: int, stride: int) -> Choice:
    def bottleneck(kernel: int, wide: int) -> nn.Module:
        depthwise = Depthwise(wide, kernel, stride), nn.BatchNorm2d(wide), nn.ReLU()
        return nn.Sequential(conv(inputs, wide, 1), *depthwise, conv(wide, outputs, 1, relu=False))

    options = {f"k{kernel}e{times}": bottleneck(kernel, times * inputs) for kernel in KERNELS for times in EXPANSIONS}
    if (inputs, stride) != (outputs, 1):
        return Choice(name, options)
    return Choice(name, {**{option: Residual(body) for option, body in options.items()}, "skip": nn.Identity()})
