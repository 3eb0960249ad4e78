"""Decodes image files, in threads. One that cannot be read is skipped, with a note."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from halvard_tasks.architecture.choices import Shape
from halvard_tasks.architecture.images.pixels import Array, common_shape, fitted, room_for
from halvard_tasks.contract import TaskError

T = TypeVar("T")

FORMATS = ["JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM"]  # not all of Pillow's: EPS would run Ghostscript
MOST_PIXELS = 80_000_000
THREADS = 8
MOST_NAMED = 20


def decode(paths: list[Path], shape: Shape | int | None, notes: list[str]) -> tuple[list[Path], Array]:
    """The files that can be read, and their pixels. `shape` may be a side, or be left to the images."""
    faults: dict[Path, str] = {}
    if not isinstance(shape, tuple):
        shapes = _each(paths, _shape, faults)
        paths, shape = list(shapes), common_shape(list(shapes.values()), shape)
    target, images, rows = shape, room_for(len(paths), shape), {path: row for row, path in enumerate(paths)}

    def fill(path: Path, image: Image.Image) -> int:
        image.draft(None, (2 * max(target[1:]),) * 2)  # a large JPEG decodes several times faster at a smaller scale
        ImageOps.exif_transpose(image, in_place=True)
        images[rows[path]] = fitted(image, target)
        return rows[path]

    filled = _each(paths, fill, faults)
    notes += [f"Skipped {path}: {faults[path]}." for path in sorted(faults)[:MOST_NAMED]]
    if len(faults) > MOST_NAMED:
        notes.append(f"Skipped {len(faults) - MOST_NAMED:,} more files that cannot be read.")
    return list(filled), images if len(filled) == len(paths) else images[list(filled.values())]


def _shape(_: Path, image: Image.Image) -> Shape:
    # To look for a PNG's EXIF, Pillow would decode it all.
    turned = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
    height, width = image.size if turned else image.size[::-1]
    return 1 if image.mode != "P" and Image.getmodebase(image.mode) == "L" else 3, height, width


def _each(paths: list[Path], use: Callable[[Path, Image.Image], T], faults: dict[Path, str]) -> dict[Path, T]:
    found: dict[Path, T] = {}

    def work(share: list[Path]) -> None:
        for path in share:
            try:
                with Image.open(path, formats=FORMATS) as image:
                    if image.width * image.height > MOST_PIXELS:
                        raise Image.DecompressionBombError
                    found[path] = use(path, image)
            except Image.DecompressionBombError:
                faults[path] = f"it has over {MOST_PIXELS // 10**6} million pixels; shrink it"
            except UnidentifiedImageError:
                faults[path] = f"it is not an image in one of the formats {', '.join(FORMATS)}"
            except Exception as error:  # Pillow's decoders raise many kinds
                faults[path] = str(getattr(error, "strerror", None) or error) or type(error).__name__

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, (paths[start : start + 16] for start in range(0, len(paths), 16))))
    if not found:
        raise TaskError(f"No image can be read. The first is {paths[0]}: {faults[paths[0]]}.")
    return {path: found[path] for path in paths if path in found}
