"""A trained network as files that need only PyTorch, and predictions from them."""

from __future__ import annotations

import copy
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from halvard_tasks.architecture import saved
from halvard_tasks.architecture.choices import Shape
from halvard_tasks.contract import TaskError

FORMAT = 1
PIXELS_AT_ONCE = 1 << 16


def program(network: nn.Module, shape: Shape) -> torch.export.ExportedProgram:
    """For the CPU and any size of batch. It takes pixels from 0 to 1, and gives a logit for each class."""
    plain = copy.deepcopy(network).cpu().eval()
    plain.to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    # The layout that it was trained in, whatever the caller's. On a CPU, pooling is several times as fast in it.
    plain.register_forward_pre_hook(lambda _, inputs: inputs[0].clone(memory_format=torch.channels_last))
    try:
        return torch.export.export(plain, (torch.zeros(2, *shape),), dynamic_shapes=({0: torch.export.Dim("batch")},))
    except Exception as error:  # a user's module can raise anything
        reason = str(error).strip().partition("\n")[0]
        raise TaskError(
            f"space: torch.export cannot trace the network: {reason} "
            "Its forward must not branch on a tensor's values or on the size of the batch."
        ) from error


def write(folder: Path, network: nn.Module, shape: Shape, described: dict[str, Any]) -> None:
    exported = program(network, shape)
    for node in exported.graph.nodes:  # or a shared model would name the folders that it was trained in
        node.meta.pop("stack_trace", None)
    torch.export.save(exported, folder / saved.PROGRAM)
    torch.save({name: tensor.detach() for name, tensor in exported.state_dict.items()}, folder / saved.WEIGHTS)
    (folder / saved.ARCHITECTURE).write_text(json.dumps({"format": FORMAT, "shape": shape, **described}, indent=2))


class Classifier:
    """Runs the exported program, so the code of the space need not be there."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        described = json.loads(files[saved.ARCHITECTURE])
        self.shape: Shape = tuple(described["shape"])
        self.classes: list[str] = described["classes"]
        self.batch = max(1, PIXELS_AT_ONCE // (self.shape[1] * self.shape[2]))
        try:
            self._program = torch.export.load(io.BytesIO(files[saved.PROGRAM])).module()
        except Exception as error:  # each version of torch has its own
            raise TaskError(
                f"torch {torch.__version__} cannot load the network: {error} "
                "Install the version that `halvard leaderboard -o json` names."
            ) from error

    @torch.no_grad()
    def logits(self, images: Tensor) -> Tensor:
        """From pixels as bytes."""
        return torch.cat([self._program(part.cpu() / 255) for part in torch.split(images, self.batch)])
