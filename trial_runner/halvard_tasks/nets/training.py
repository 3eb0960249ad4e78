"""AdamW with cosine restarts, and the regularisers of Kadra et al. (2021) that act on the training itself.

Unlike theirs, the schedule follows the clock when the steps fall behind it, so a network that is short of time still
ends on a low learning rate. Lookahead's period and pull are fixed, to keep the search small.
"""

from __future__ import annotations

import copy
import itertools
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn

from halvard_tasks.nets import augmentations

CYCLES = ((0.0, 1 / 7), (1 / 7, 3 / 7), (3 / 7, 1.0))  # shares of the training: each is twice as long as the last
LOOKAHEAD_STEPS, LOOKAHEAD_PULL = 6, 0.5
STATISTICS_BATCHES = 32
WARM_UP, WIND_DOWN = 0.1, 0.05  # shares of the time in which the clock is ignored, and that are kept to spare


@dataclass(frozen=True)
class Training:
    criterion: Callable[[Tensor, Tensor], Tensor]
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    lookahead: bool
    swa: bool
    snapshots: bool
    augmentation: str
    strength: float
    deadline: float

    def run(self, network: nn.Module, inputs: Tensor, targets: Tensor) -> list[nn.Module]:
        """The networks whose predictions are to be averaged."""
        ends = [copy.deepcopy(network) for _ in self._cycles(network, inputs, targets)]
        kept = range(len(ends)) if self.snapshots else [len(ends) - 1]
        return [(self._average(ends[: end + 1], inputs) if self.swa else ends[end]).eval() for end in kept]

    def _cycles(self, network: nn.Module, inputs: Tensor, targets: Tensor) -> Iterator[None]:
        """Trains, and yields at the end of each cycle that had a step."""

        def loss(inputs: Tensor, targets: Tensor) -> Tensor:
            return self.criterion(network(inputs), targets)

        optimizer = torch.optim.AdamW(network.parameters(), weight_decay=self.weight_decay, fused=True)
        augment = augmentations.BY_NAME[self.augmentation]
        slow = copy.deepcopy(network)
        last = CYCLES[0]
        for step, (progress, rows) in enumerate(self._steps(len(inputs)), 1):
            start, end = cycle = next(cycle for cycle in CYCLES if progress < cycle[1])
            if cycle != last:
                last = cycle
                yield
            cosine = (1 + math.cos(math.pi * (progress - start) / (end - start))) / 2
            optimizer.param_groups[0]["lr"] = self.learning_rate * cosine
            optimizer.zero_grad()
            torch.autograd.backward(loss(*augment(inputs[rows], targets[rows], self.strength, loss)))
            optimizer.step()
            if self.lookahead and step % LOOKAHEAD_STEPS == 0:
                _pull(slow, network, LOOKAHEAD_PULL)
                _pull(network, slow, 1)
        optimizer.zero_grad()
        yield

    def _steps(self, rows: int) -> Iterator[tuple[float, Tensor]]:
        """How far the training has got, and the next batch. There is always a first."""
        began, steps = time.monotonic(), self.epochs * self._per_epoch(rows)
        allowed = max(self.deadline - began, 1e-9) * (1 - WIND_DOWN)
        for step, batch in enumerate(itertools.islice(self._batches(rows), steps)):
            clock = ((time.monotonic() - began) / allowed - WARM_UP) / (1 - WARM_UP)
            progress = max(step / steps, clock) if step else 0
            if progress >= 1:
                return
            yield progress, batch

    def _per_epoch(self, rows: int) -> int:
        return max(rows // self.batch_size, 1)

    def _batches(self, rows: int) -> Iterator[Tensor]:
        while True:  # split evenly, as batch norm cannot take a last batch of one row
            yield from torch.randperm(rows).tensor_split(self._per_epoch(rows))

    def _average(self, networks: list[nn.Module], inputs: Tensor) -> nn.Module:
        mean = copy.deepcopy(networks[0])
        for count, network in enumerate(networks[1:], 2):
            _pull(mean, network, 1 / count)
        # No network's batch-norm statistics fit the averaged weights.
        batches = itertools.islice(self._batches(len(inputs)), min(self._per_epoch(len(inputs)), STATISTICS_BATCHES))
        update_bn((inputs[rows] for rows in batches), mean)
        return mean


def _pull(network: nn.Module, towards: nn.Module, share: float) -> None:
    for own, other in zip(network.parameters(), towards.parameters(), strict=True):
        own.data.lerp_(other.data, share)
