"""The functions that may take the place of a layer's activation."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn


class Symlog(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.sign() * x.abs().log1p()


class Acon(nn.Module):
    """ACON-C: a smooth maximum of two lines through zero, whose slopes are learned."""

    def __init__(self) -> None:
        super().__init__()
        self.upper, self.lower = nn.Parameter(torch.tensor(1.0)), nn.Parameter(torch.tensor(0.0))

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.silu((self.upper - self.lower) * x) + self.lower * x


FUNCTIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": nn.ReLU,
    "relu6": nn.ReLU6,
    "swish": nn.SiLU,
    "hardswish": nn.Hardswish,
    "gelu": nn.GELU,
    "elu": nn.ELU,
    "acon": Acon,
    "symlog": Symlog,
}


class Scaled(nn.Module):
    """a f(b x), where a and b are learned."""

    def __init__(self, function: str) -> None:
        super().__init__()
        self.function = FUNCTIONS[function]()
        self.a, self.b = nn.Parameter(torch.tensor(1.0)), nn.Parameter(torch.tensor(1.0))

    def forward(self, x: Tensor) -> Tensor:
        output: Tensor = self.a * self.function(self.b * x)
        return output


def activations(network: nn.Module) -> dict[str, str]:
    """The function of each activation module, by its path. Calls such as `F.relu` are not modules, and so stay."""
    names: dict[object, str] = {function: name for name, function in FUNCTIONS.items()}
    return {path: names[type(module)] for path, module in network.named_modules() if type(module) in names}


def with_activations(network: nn.Module, functions: dict[str, str]) -> nn.Module:
    """A copy, with a scaled function at each of those paths."""
    copies: dict[int, Any] = {id(network.get_submodule(path)): Scaled(name) for path, name in functions.items()}
    return copy.deepcopy(network, copies)
