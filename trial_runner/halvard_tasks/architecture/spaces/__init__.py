"""The built-in search spaces, and users' own."""

from __future__ import annotations

import pkgutil

from torch import nn

from halvard_tasks.architecture.choices import Shape, Space
from halvard_tasks.architecture.spaces.cell import cell
from halvard_tasks.architecture.spaces.chain import chain
from halvard_tasks.architecture.spaces.checks import fault
from halvard_tasks.architecture.spaces.mobile import mobile
from halvard_tasks.contract import TaskError

SPACES: dict[str, Space] = {"chain": chain, "cell": cell, "mobile": mobile}


def load(name: str) -> Space:
    """A built-in space, or a user's `module:function`."""
    if name in SPACES:
        return SPACES[name]
    if ":" not in name:
        raise _refusal(name, f"is no space; give {', '.join(SPACES)} or your own as module:function")
    try:
        space: Space = pkgutil.resolve_name(name)
    except Exception as error:  # importing runs the user's code
        remedy = "check the name, and put the module in the trial's working directory or install it"
        raise _refusal(name, f"cannot be imported ({type(error).__name__}: {error}); {remedy}") from error
    return space


def build(name: str, shape: Shape, classes: int) -> nn.Module:
    """The network with all its choices, once it is known to be fit for a search."""
    space = load(name)
    try:
        network = space(shape, classes)
    except Exception as error:
        remedy = "it must take an image's (channels, height, width) and the number of classes"
        raise _refusal(name, f"failed on {shape}, {classes} ({type(error).__name__}: {error}); {remedy}") from error
    if problem := fault(network, shape, classes):
        raise _refusal(name, problem)
    return network


def _refusal(name: str, problem: str) -> TaskError:
    return TaskError(f"task.architecture.space: {name} {problem}")
