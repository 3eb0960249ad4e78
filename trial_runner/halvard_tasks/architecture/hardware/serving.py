"""The conditions under which a network is timed: those of `halvard predict`, in a process that keeps its memory."""

from __future__ import annotations

import ctypes
import platform
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.choices import Shape
from halvard_tasks.architecture.export import program

T = TypeVar("T")

TURN = 0.01  # seconds; a quick pass is repeated for so long, since a server's caches are warm

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4  # from malloc.h
_KEEPING = {_TRIM_THRESHOLD: 2**31 - 1, _MMAP_MAX: 0}
_USUAL = {_TRIM_THRESHOLD: 64 << 20, _MMAP_THRESHOLD: 32 << 20, _MMAP_MAX: 65536}  # the most that glibc adapts to


@contextmanager
def serving(threads: int, keep_memory: bool = True) -> Iterator[None]:
    """glibc hands large tensors back after a pass, or not, by chance. Faulting them in again can double a time."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    _set_allocator(_KEEPING if keep_memory else _USUAL)
    try:
        with torch.no_grad():
            yield
    finally:
        _set_allocator(_USUAL)
        torch.set_num_threads(before)


def pixels(shape: Shape, batch: int, device: torch.device) -> Tensor:
    noise = torch.rand(batch, *shape, generator=torch.Generator().manual_seed(0))
    return noise.to(device).clone(memory_format=torch.channels_last)


def exported(network: nn.Module, shape: Shape, device: torch.device) -> nn.Module:
    return program(network, shape).module().to(device)


def pass_ms(network: nn.Module, images: Tensor) -> float:
    wait(images.device)
    began = time.perf_counter()
    network(images)
    wait(images.device)
    return (time.perf_counter() - began) * 1e3


def turn(run: Callable[[], T]) -> list[T]:
    end, results = time.perf_counter() + TURN, [run()]
    while time.perf_counter() < end:
        results.append(run())
    return results


def wait(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)


def _set_allocator(settings: dict[int, int]) -> None:
    if platform.libc_ver()[0] == "glibc":
        for setting, value in settings.items():
            ctypes.CDLL(None).mallopt(setting, value)
