"""Choice points, which turn a network into a search space for every method."""

from __future__ import annotations

import copy
import random
from collections.abc import Callable, Mapping
from typing import Any

from torch import Tensor, nn

NONE = "none"  # the option that cuts an edge of a cell

Design = dict[str, str]  # the option taken at each choice
Menu = dict[str, list[str]]  # the options at each choice, in the order of the network's modules
Shape = tuple[int, int, int]  # channels, height and width
Space = Callable[[Shape, int], nn.Module]  # from an image's shape and the number of classes, a network with choices


class Choice(nn.Module):
    """One of several modules that take and give the same shapes. Choices with the same name are made together.

    Those with the same `node` are the edges into one node of a cell.
    """

    def __init__(self, name: str, options: Mapping[str, nn.Module], node: str | None = None) -> None:
        super().__init__()
        self.name, self.node, self.options = name, node, nn.ModuleDict(options)
        self.route: Callable[..., Tensor] | None = None  # set by a method that shares weights; gets this and the inputs

    def forward(self, *inputs: Any) -> Tensor:
        output: Tensor = self.route(self, *inputs) if self.route else next(iter(self.options.values()))(*inputs)
        return output


def choices(network: nn.Module) -> list[Choice]:
    return [module for module in network.modules() if isinstance(module, Choice)]


def menu(network: nn.Module) -> Menu:
    return {choice.name: list(choice.options) for choice in choices(network)}


def random_design(menu: Menu, rng: random.Random) -> Design:
    return {name: rng.choice(options) for name, options in menu.items()}


def fixed(network: nn.Module, design: Design) -> nn.Module:
    """A plain copy, with the chosen option in the place of each choice. What was shared stays shared."""
    copies: dict[int, Any] = {}  # deepcopy takes an object's copy from here, wherever it meets that object
    for choice in reversed(choices(network)):
        if design.get(choice.name, "") not in choice.options:
            raise ValueError(f"{choice.name} is {design.get(choice.name)!r}; give one of {', '.join(choice.options)}")
        copies[id(choice)] = copy.deepcopy(choice.options[design[choice.name]], copies)
    return copy.deepcopy(network, copies)
