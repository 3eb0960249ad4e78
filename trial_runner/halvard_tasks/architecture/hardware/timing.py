"""Times the options of a network where they stand, so that inputs, caches and the allocator are as they will be."""

from __future__ import annotations

import time
from collections import defaultdict
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from halvard_tasks.architecture.choices import Choice, Design, choices
from halvard_tasks.architecture.hardware.serving import wait

# The choices and options that lead to a part of the network: one pair, more where choices nest, none for the rest.
Part = tuple[tuple[str, str], ...]

QUANTILE = 0.1  # a neighbour can only add time


def undisturbed(times: list[float]) -> float:
    return float(np.quantile(times, QUANTILE))


class Stopwatch:
    """Takes over a network's choices. On a GPU its marks are events in the stream, so no option waits."""

    def __init__(self, network: nn.Module, images: Tensor) -> None:
        self._network, self._images, self._on_gpu = network, images, images.is_cuda
        self._design: Design = {}
        self._marks: list[tuple[Part, Any]] = []
        for choice in choices(network):
            choice.route = self._route

    def run(self, design: Design) -> dict[Part, float]:
        """The milliseconds of one pass that went to each part."""
        self._design, self._marks = design, []
        wait(self._images.device)
        self._mark(())
        self._network(self._images)
        self._mark(())
        wait(self._images.device)
        spent: dict[Part, float] = defaultdict(float)
        for (part, start), (_, end) in pairwise(self._marks):
            spent[part] += start.elapsed_time(end) if self._on_gpu else (end - start) * 1e3
        return spent

    def _route(self, choice: Choice, *inputs: Any) -> Tensor:
        outer, option = self._marks[-1][0], self._design[choice.name]
        module = choice.options[option]
        self._mark((*outer, (choice.name, option)))
        output: Tensor = module(*inputs)
        self._mark(outer)
        return output

    def _mark(self, part: Part) -> None:
        if self._on_gpu:
            event: Any = torch.Event(self._images.device, enable_timing=True)
            event.record()
            self._marks.append((part, event))
        else:
            self._marks.append((part, time.perf_counter()))
