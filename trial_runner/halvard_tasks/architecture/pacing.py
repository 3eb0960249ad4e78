"""Fitting a trial into its time. Where all the images would take too long, an epoch is a fresh sample of them."""

from __future__ import annotations

import copy
import importlib
import io
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import torch
from torch import Tensor, nn

from halvard_tasks.architecture import export
from halvard_tasks.architecture.choices import Shape
from halvard_tasks.architecture.data import Split
from halvard_tasks.architecture.training import Trainer, batch_size
from halvard_tasks.contract import Orders

LEAST_SECONDS = 60  # in a shorter search, one well trained network beats the best of several
ROUNDS = 4  # of full trainings, in a longer one
TRAINING_SHARE = 0.9  # the rest goes to validation between epochs, and to checkpoints
JUDGING_SHARE = 0.06  # for the last validation
USUAL_EPOCH = 8192  # images; shorter epochs would spend their time on those
LEAST_IMAGES, LEAST_BATCHES = 128, 4  # however late it is
SECONDS_TO_REHEARSE = 0.3

_exports: list[float] = []


def deadline(orders: Orders) -> float:
    """When a trial that begins now should end its training."""
    allowance = max(LEAST_SECONDS, (orders.means.seconds or math.inf) / ROUNDS)
    return time.monotonic() + min(allowance, (1 - JUDGING_SHARE) * orders.seconds_left)


def seconds_to_export(network: nn.Module, shape: Shape) -> float:
    """With room to spare: it is timed once in a process, when it is slowest. A trial that overruns is lost."""
    if not _exports:
        importlib.import_module("torch._dynamo")  # slow, and over by the time of the real export
        began = time.monotonic()
        torch.export.save(export.program(network, shape), io.BytesIO())
        _exports.append(time.monotonic() - began)
    return _exports[0]


def halfway(until: float) -> float:
    return (time.monotonic() + until) / 2


def plan(affordable: float, images: int, epochs: int) -> tuple[int, int]:
    """The epochs, and the images in each, with which a training sees no more than it can afford."""
    if affordable >= images * epochs:
        return epochs, images
    affordable = max(affordable, min(images, LEAST_IMAGES))
    shortened = max(1, min(epochs, int(affordable // min(images, USUAL_EPOCH))))
    return shortened, min(images, int(affordable // shortened))


def affordable(network: nn.Module, train: Split, until: float) -> float:
    """How many images it can learn from by then, judging by a few steps of a copy."""
    if math.isinf(until):
        return math.inf
    ends: list[float] = []
    brief = Sampled(train.images, train.labels, len(train), time.monotonic() + SECONDS_TO_REHEARSE)
    trainer = Trainer(copy.deepcopy(network), brief, 2, 0, after_step=lambda: ends.append(time.monotonic()))
    while len(ends) < 2:  # the first step is slow, and is left out
        trainer.epoch()
    return at_this_pace((len(ends) - 1) * batch_size(train), ends[0], until)


def at_this_pace(images: int, began: float, until: float) -> float:
    now = time.monotonic()
    return TRAINING_SHARE * images * (until - now) / (now - began)


@dataclass(frozen=True)
class Sampled(Split):
    """Each shuffled pass gives at most `size` of the images, and ends early at `until`."""

    size: int
    until: float

    def __len__(self) -> int:
        return min(self.size, len(self.labels))

    def batches(self, size: int, shuffle: torch.Generator | None = None) -> Iterator[tuple[Tensor, Tensor]]:
        whole = Split(self.images, self.labels).batches(size, shuffle)
        if shuffle is None:
            yield from whole
            return
        for count, batch in enumerate(islice(whole, max(1, len(self) // size)), 1):
            yield batch
            if count >= LEAST_BATCHES and time.monotonic() > self.until:
                return
