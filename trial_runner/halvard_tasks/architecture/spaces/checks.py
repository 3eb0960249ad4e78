"""What makes a network unfit for a search, and how to mend it."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.choices import Shape, choices, fixed, menu, random_design

MOST_CHOICES = 128  # as a Study has at most that many parameters
MOST_OPTIONS = 32
NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}"  # of a Study's parameter
TRIES = 32


def fault(network: object, shape: Shape, classes: int) -> str | None:
    if not isinstance(network, nn.Module):
        return f"returned a {type(network).__name__}; return a torch.nn.Module"
    return next(_faults_of_choices(network), None) or _fault_of_output(network, shape, classes)


def _faults_of_choices(network: nn.Module) -> Iterator[str]:
    offered = menu(network)
    if not any(len(options) > 1 for options in offered.values()):
        yield "has no choices; add a halvard_tasks.architecture.choices.Choice of two or more options as a submodule"
    if len(offered) > MOST_CHOICES:
        yield f"has {len(offered)} choices, and the most is {MOST_CHOICES}; tie some together by giving them one name"
    for choice in choices(network):
        name, options = choice.name, list(choice.options)
        if not (isinstance(name, str) and re.fullmatch(NAME, name)):
            yield f"has a choice named {name!r}; use up to 128 letters, digits and _, with . and - after the first"
        if not 1 <= len(options) <= MOST_OPTIONS:
            yield f"has {len(options)} options at {name}; give from 1 to {MOST_OPTIONS}"
        if options != offered[name]:
            remedy = "give them the same options in the same order, or different names"
            yield f"has choices named {name} with the options {options} and {offered[name]}; {remedy}"
        if inner := choices(choice.options):
            yield f"has the choice {inner[0].name} within {name}; list each combination as an option of {name}"


@torch.no_grad()
def _fault_of_output(network: nn.Module, shape: Shape, classes: int) -> str | None:
    """One design that runs is enough: any other fails only its own trial."""
    offered, rng = menu(network), random.Random(0)
    design = {name: options[0] for name, options in offered.items()}
    for _ in range(TRIES):
        try:
            output = _as_trained(fixed(network, design).eval(), torch.zeros(2, *shape))
        except Exception as error:  # of the user's code
            reason, design = f"{type(error).__name__}: {error}", random_design(offered, rng)
            continue
        given = tuple(output.shape) if isinstance(output, Tensor) else f"a {type(output).__name__}"
        return None if given == (2, classes) else f"gives {given} for 2 images; return logits of shape {(2, classes)}"
    return f"ran in none of {TRIES} designs ({reason}); make its layers fit images of shape {shape}"


def _as_trained(network: Any, images: Tensor) -> object:
    """With channels last in memory, which `Tensor.view` cannot always take."""
    return network.to(memory_format=torch.channels_last)(images.contiguous(memory_format=torch.channels_last))
