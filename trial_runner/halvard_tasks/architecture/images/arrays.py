"""Images in numpy's files. Nothing is ever unpickled."""

from __future__ import annotations

import re
import zipfile
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from halvard_tasks.architecture.choices import Shape
from halvard_tasks.architecture.images import pixels
from halvard_tasks.architecture.images.pixels import MODES, MOST_BYTES, SPLITS, TRAIN, Array, Labelled
from halvard_tasks.contract import TaskError

SUFFIXES = (".npz", ".npy")

_IMAGES = {"x", "images", "image", "imgs", "img", "data", "inputs", "features", "arr0"}
_LABELS = {"y", "labels", "label", "targets", "target", "arr1"}


def labelled(path: Path, size: int | None) -> Labelled:
    arrays = _open(path)
    images, labels = _named(path, arrays, _IMAGES), _named(path, arrays, _LABELS)
    # A test set without labels is of no use, and no harm.
    if TRAIN not in images.keys() & labels.keys():
        raise TaskError(
            f"{path} holds {', '.join(arrays) or 'nothing'}; save images and labels in one .npz file, "
            "as x and y, or as x_train, y_train, x_test and y_test."
        )
    stacks, names, splits = [], [], []
    for split in sorted(images.keys() & labels.keys()):
        stacks.append(_stack(f"{images[split]} in {path}", arrays[images[split]]))
        names += _labels(f"{labels[split]} in {path}", arrays[labels[split]], len(stacks[-1]))
        splits += [split] * len(stacks[-1])
    shape = pixels.common_shape([_shape(stacks[0])], size)
    return Labelled(_fitted(stacks, shape), names, splits)


def unlabelled(path: Path, shape: Shape) -> Array:
    arrays = _open(path)
    keys = list(arrays) if len(arrays) == 1 else list(_named(path, arrays, _IMAGES).values())
    if len(keys) != 1:
        raise TaskError(f"{path} holds {', '.join(arrays) or 'nothing'}; save only the images to predict, as x.")
    values = arrays[keys[0]]
    is_one = values.ndim == 2 or (values.ndim == 3 and (values.shape[2] in MODES or values.shape == shape))
    return _fitted([_stack(f"{keys[0]} in {path}", values[None] if is_one else values)], shape)


def _open(path: Path) -> dict[str, Array]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
        else:
            size = path.stat().st_size
        if size <= MOST_BYTES:
            with path.open("rb") as file:
                found = np.load(file, allow_pickle=False)
                return {"x": found} if isinstance(found, np.ndarray) else {key: np.asarray(found[key]) for key in found}
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        reason = "it holds Python objects, or is not numpy's" if "pickle" in str(error) else error
        raise TaskError(f"{path} cannot be read: {reason}. Save arrays of numbers or str with numpy.savez.") from error
    raise TaskError(
        f"{path} unpacks to {size / 1e9:.1f} GB, and the limit is {MOST_BYTES / 1e9:g} GB; "
        "save the images as uint8, or smaller, or fewer."
    )


def _named(path: Path, arrays: dict[str, Array], names: set[str]) -> dict[int, str]:
    """The key for each split, among such as x, X_train, trainX and test_images."""
    found: dict[int, str] = {}
    words = "|".join(sorted(SPLITS, key=len, reverse=True))
    for key in arrays:
        plain = re.sub(r"[\W_]", "", key.lower())
        if re.sub(words, "", plain, count=1) in names:
            split = SPLITS[word[0]] if (word := re.search(words, plain)) else TRAIN
            if found.setdefault(split, key) != key:
                raise TaskError(f"{path} holds both {found[split]} and {key}; keep the one that is meant.")
    return found


def _stack(name: str, values: Array) -> Array:
    """As bytes, with the channels first."""
    given = values.shape
    values = values[..., None] if values.ndim == 3 else values
    first, last = (values.ndim == 4 and values.shape[axis] in MODES for axis in (1, 3))
    if first == last or not values.size:
        raise TaskError(
            f"{name} has the shape {given}, which {'is ambiguous' if first and last else 'is not that of images'}; "
            "give (count, height, width), with 1 to 4 channels before or after them, and sides over 4 pixels."
        )
    try:
        return pixels.as_bytes(values if first else values.transpose(0, 3, 1, 2))
    except ValueError as error:
        raise TaskError(f"{name} cannot be used: {error}.") from error


def _shape(stack: Array) -> Shape:
    _, channels, height, width = stack.shape
    return channels, height, width


def _fitted(stacks: list[Array], shape: Shape) -> Array:
    images = pixels.room_for(sum(map(len, stacks)), shape)
    if all(_shape(stack) == shape for stack in stacks):
        return np.concatenate(stacks, out=images)
    for row, image in enumerate(image for stack in stacks for image in stack):
        images[row] = pixels.fitted(Image.fromarray(image[0] if len(image) == 1 else image.transpose(1, 2, 0)), shape)
    return images


def _labels(name: str, values: Array, count: int) -> list[str]:
    if values.size == count:
        values = values.ravel()
    if values.shape[:1] != (count,) or values.ndim > 2:
        raise TaskError(f"{name} has the shape {values.shape}, for {count:,} images; give one label for each.")
    if values.ndim == 2:
        if not (np.isin(values, (0, 1)).all() and (values.sum(1) == 1).all()):
            raise TaskError(f"{name} has {values.shape[1]} columns, but is not one-hot; give each image one class.")
        values = values.argmax(1)
    if values.dtype.kind == "f":
        if len(odd := np.flatnonzero(~np.isfinite(values) | (values != values.round()))):
            raise TaskError(f"{name} is {values[odd[0]]} at row {odd[0]}; give each class as a whole number or text.")
        values = values.astype(np.int64)
    return [each.decode(errors="replace") if isinstance(each, bytes) else str(each) for each in values.tolist()]
