"""Making a network with choices fit to train as all of its designs at once."""

from __future__ import annotations

import copy
from collections.abc import Callable

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.choices import choices


@torch.no_grad()
def routed(network: nn.Module, route: Callable[..., Tensor]) -> nn.Module:
    """A copy whose choices ask `route`, so that the winner cannot inherit weights from the search."""
    supernet = copy.deepcopy(network)
    for choice in choices(supernet):
        choice.route = route if len(choice.options) > 1 else None
    for module in nn.ModuleList(choices(supernet)).modules():
        if getattr(module, "inplace", False):  # it would change the input under the other options
            setattr(module, "inplace", False)  # noqa: B010
        if isinstance(module, nn.Conv2d) and module.in_channels == module.out_channels:
            # Near the identity, all options start with the same meaning for each channel. From random weights they
            # take thousands of steps to agree, and until then the options without weights win.
            module.weight += nn.init.dirac_(torch.empty_like(module.weight), module.groups)
    return supernet
