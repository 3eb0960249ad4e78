"""Images in memory, as bytes on the device that trains on them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from halvard_tasks.architecture.choices import Shape


@dataclass(frozen=True)
class Split:
    images: Tensor  # uint8: count, channels, height, width
    labels: Tensor  # int64

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | Tensor) -> Split:
        return Split(self.images[rows], self.labels[rows])

    def to(self, device: torch.device) -> Split:
        return Split(self.images.to(device), self.labels.to(device))

    def batches(self, size: int, shuffle: torch.Generator | None = None) -> Iterator[tuple[Tensor, Tensor]]:
        """Pixels from 0 to 1, and labels. Shuffled batches are all whole, so that batch norm never gets one image."""
        if shuffle is None:
            parts = (self[start : start + size] for start in range(0, len(self), size))
        else:
            size, device = min(size, len(self)), self.labels.device
            seed = int(torch.randint(2**62, (), generator=shuffle, device=shuffle.device))
            # Shuffled where the images are, as a copy from the host would wait for the GPU.
            order = torch.randperm(len(self), generator=torch.Generator(device).manual_seed(seed), device=device)
            parts = (self[rows] for rows in order[: len(self) // size * size].view(-1, size))
        for part in parts:
            yield (part.images / 255).clone(memory_format=torch.channels_last), part.labels


@dataclass(frozen=True)
class Data:
    """Each split is in a random order, so any slice of it is a fair sample."""

    train: Split
    validation: Split
    test: Split
    classes: list[str]

    @property
    def shape(self) -> Shape:
        _, channels, height, width = self.train.images.shape
        return channels, height, width

    @property
    def device(self) -> torch.device:
        return self.train.labels.device

    def to(self, device: torch.device) -> Data:
        return Data(self.train.to(device), self.validation.to(device), self.test.to(device), self.classes)
