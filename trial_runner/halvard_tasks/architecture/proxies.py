"""Scores of an untrained network, which say roughly how well it would learn. Higher is better."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _NormBase
from torch.overrides import TorchFunctionMode

from halvard_tasks.architecture.choices import Design, Shape, fixed
from halvard_tasks.architecture.data import Split

IMAGES = 32  # in NASWOT's batch
RECTIFIERS = {"relu", "relu6", "hardtanh", "leaky_relu", "elu", "gelu", "silu", "mish", "hardswish"}


def synflow(network: nn.Module, shape: Shape) -> float:
    """The sum of |weight x gradient| when ones flow through absolute weights. It favours large networks."""
    network = copy.deepcopy(network).cpu().double().eval().requires_grad_()
    for module in network.modules():
        if isinstance(module, (_NormBase, nn.GroupNorm, nn.LayerNorm)):
            module.register_forward_hook(lambda _, inputs, __: inputs[0])
    for weight in network.parameters():
        weight.detach().abs_()
    network.zero_grad()
    with torch.enable_grad():
        network(torch.ones(1, *shape, dtype=torch.float64)).sum().backward()
    flows = (weight.detach() * weight.grad for weight in network.parameters() if weight.grad is not None)
    return sum(float(flow.abs().sum()) for flow in flows)


class _Agreement(TorchFunctionMode):
    """For each pair of images, counts the units that are on in both or off in both. It sees `F.relu` as `nn.ReLU`."""

    def __init__(self, images: Tensor) -> None:
        super().__init__()
        self.counts = images.new_zeros(len(images), len(images), dtype=torch.float64)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        output = func(*args, **kwargs or {})
        if func.__name__.rstrip("_") in RECTIFIERS:
            signs = (output > 0).reshape(len(self.counts), -1).float() * 2 - 1
            self.counts += (signs @ signs.T + signs.shape[1]) / 2
        return output


@torch.no_grad()
def naswot(network: nn.Module, images: Tensor) -> float:
    """How well the units that are on tell the images apart, or -inf if two different images have the same."""
    network = copy.deepcopy(network).to(images.device).eval()
    for module in network.modules():
        if isinstance(module, _NormBase):
            module.train()  # it has no statistics yet but the batch's
    images = images.unique(dim=0)  # type: ignore[no-untyped-call]  # a repeated image would make the determinant zero
    with _Agreement(images) as agreement:
        network(images)
    sign, size = torch.linalg.slogdet(agreement.counts)
    return float(size) if sign > 0 else -math.inf


PROXIES: dict[str, Callable[[nn.Module, Tensor], float]] = {
    "synflow": lambda network, images: synflow(network, (images.size(1), images.size(2), images.size(3))),
    "naswot": naswot,
}


def screen(supernet: nn.Module, train: Split, proxy: str, candidates: Iterable[Design]) -> list[Design]:
    """Those of the candidates that can run, best first."""
    score, (images, _) = PROXIES[proxy], next(train.batches(IMAGES))
    scored: list[tuple[float, Design]] = []
    for design in candidates:
        try:
            value = score(fixed(supernet, design), images)
        except Exception:  # of the user's layers, such as an impossible shape
            continue
        scored.append((-math.inf if math.isnan(value) else value, design))
    return [design for _, design in sorted(scored, key=lambda pair: -pair[0])]
