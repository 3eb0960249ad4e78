"""Brings any image to bytes of one shape. No rule here learns from the training set, so new images fare the same."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from halvard_tasks.architecture.choices import Shape
from halvard_tasks.contract import TaskError

Array = NDArray[Any]

MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
DEFAULT_SIDE, LONGEST_SIDE = 64, 1024
MOST_BYTES = 4 * 10**9
TRAIN, VALIDATION, TEST = range(3)
SPLITS = {"train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
SPLITS |= dict.fromkeys(["val", "valid", "validation", "dev"], VALIDATION)

_OVERSHOOT = 0.25  # resampling leaves values a little outside 0 to 1


@dataclass(frozen=True)
class Labelled:
    images: Array  # uint8: count, channels, height, width
    labels: list[str]
    splits: list[int]  # where the user put each


def common_shape(shapes: list[Shape], size: int | None) -> Shape:
    """Colour if any is. Without a size, the middle height and width, shrunk to fit the default."""
    channels = max(shape[0] for shape in shapes)
    if size is not None:
        if not 1 <= size <= LONGEST_SIDE:
            raise TaskError(f"size is {size}; give 1 to {LONGEST_SIDE} pixels.")
        return channels, size, size
    sides = np.median(np.array(shapes)[:, 1:], axis=0)
    height, width = (max(1, round(side * min(1, DEFAULT_SIDE / sides.max()))) for side in sides)
    return channels, height, width


def room_for(count: int, shape: Shape) -> Array:
    if (needed := count * shape[0] * shape[1] * shape[2]) > MOST_BYTES:
        raise TaskError(
            f"{count:,} images of {shape[2]}x{shape[1]} pixels take {needed / 1e9:.1f} GB, and the limit is "
            f"{MOST_BYTES / 1e9:g} GB; set a smaller size, or give fewer images."
        )
    return np.empty((count, *shape), np.uint8)


def as_bytes(values: Array) -> Array:
    """Raises a ValueError where the scale is in doubt."""
    if values.dtype.kind not in "buif":
        raise ValueError(f"it holds {values.dtype.name} values; give numbers")
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind == "u" and values.dtype.itemsize == 2:
        return (values >> 8).astype(np.uint8)
    low, high = float(values.min()), float(values.max())
    if not np.isfinite([low, high]).all():
        raise ValueError("it holds NaN or infinite values; replace them")
    if low >= -_OVERSHOOT and high <= 1 + _OVERSHOOT:
        scale = 255
    elif low >= 0 and high <= 255 and (high > 32 or not (values % 1).any()):
        scale = 1
    else:
        raise ValueError(
            f"its values run from {low:g} to {high:g}, so their scale is unclear; "
            "undo any normalisation, and give 0 to 1 or 0 to 255"
        )
    scaled = np.multiply(values, scale, dtype=np.float32)
    return np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)


def fitted(image: Image.Image, shape: Shape) -> Array:
    """Stretched, so that nothing is cut off. Where the shape has no channel for it, what is transparent is white."""
    channels, height, width = shape
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        values = np.asarray(image)
        image = Image.fromarray(as_bytes(values.astype(np.uint16) if image.format == "PPM" else values))
    if image.has_transparency_data and channels in (1, 3):
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    bands = image.convert(MODES[channels]).split()
    return np.stack([np.asarray(band.resize((width, height), Image.Resampling.BILINEAR)) for band in bands])
