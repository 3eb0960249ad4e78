"""From a path to tensors, for training and for prediction."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor

from halvard_tasks.architecture.choices import Shape
from halvard_tasks.architecture.data import Data
from halvard_tasks.architecture.images import arrays, files, folders, splits
from halvard_tasks.contract import TaskError

DARK = 16


def read(path: Path, size: int | None, test_fraction: float, seed: int) -> tuple[Data, list[str]]:
    """The data, and notes on all that was left out."""
    notes: list[str] = []
    with _explained(path, notes):
        if path.is_dir():
            found = folders.labelled(path, size, notes)
        elif _is_array(path):
            found = arrays.labelled(path, size)
        else:
            raise TaskError(f"{path} is not a folder or an .npz file; give a folder with a folder for each class.")
        if (brightest := found.images.max()) < DARK:
            notes.append(f"The brightest pixel is {brightest} of 255; scale the images to their type's whole range.")
        return splits.divide(found, test_fraction, seed, notes), notes


def read_new(path: Path, shape: Shape) -> tuple[list[str], Tensor, list[str]]:
    """The images' names, which in an array file are their rows, their pixels, and notes on those that were skipped."""
    notes: list[str] = []
    channels, height, width = shape  # a list, if it came from JSON
    with _explained(path, notes):
        if _is_array(path):
            images = arrays.unlabelled(path, (channels, height, width))
            return [str(row) for row in range(len(images))], torch.from_numpy(images), notes
        root, paths = (path, folders.listed(path)) if path.is_dir() else (path.parent, [path])
        if not paths:
            raise TaskError(f"{path} is empty; give a folder of images, one image or an array file.")
        kept, images = files.decode(paths, (channels, height, width), notes)
        return [each.relative_to(root).as_posix() for each in kept], torch.from_numpy(images), notes


def _is_array(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in arrays.SUFFIXES


@contextmanager
def _explained(path: Path, notes: list[str]) -> Iterator[None]:
    """What was left out is often why the rest is not enough."""
    try:
        path.stat()
        yield
    except OSError as error:
        raise TaskError(f"{error.filename or path} cannot be read: {error.strerror or error}.") from error
    except TaskError as error:
        raise TaskError(" ".join([str(error), *notes[-3:]])) from error
