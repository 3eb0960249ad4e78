"""Times the options of a network where they stand, so that inputs, caches and the allocator are as they will be."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from halvard_tasks.architecture.choices import Choice, Design, Shape, choices

# The choices and options that lead to a part of the network: one pair, more where choices nest, none for the rest.
Part = tuple[tuple[str, str], ...]

QUANTILE = 0.1  # a neighbour can only add time


@contextmanager
def serving(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.no_grad():
            yield
    finally:
        torch.set_num_threads(before)


def served(network: nn.Module, device: torch.device) -> nn.Module:
    ready: nn.Module = network.to(device, torch.float32, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return ready.eval()


def pixels(shape: Shape, batch: int, device: torch.device) -> Tensor:
    noise = torch.rand(batch, *shape, generator=torch.Generator().manual_seed(0))
    return noise.to(device, memory_format=torch.channels_last)


def undisturbed(times: list[float]) -> float:
    return float(np.quantile(times, QUANTILE))


class Stopwatch:
    """Takes over a network's choices. On a GPU its marks are events in the stream, which is synchronised once a pass."""

    def __init__(self, network: nn.Module, images: Tensor) -> None:
        self._network, self._images, self._on_gpu = network, images, images.is_cuda
        self._design: Design = {}
        self._marks: list[tuple[Part, Any]] = []
        for choice in choices(network):
            choice.route = self._route

    def run(self, design: Design) -> dict[Part, float]:
        """The milliseconds of one pass that went to each part."""
        self._design, self._marks = design, []
        self._wait()
        self._mark(())
        self._network(self._images)
        self._mark(())
        self._wait()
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

    def _wait(self) -> None:
        if self._on_gpu:
            torch.cuda.synchronize(self._images.device)
