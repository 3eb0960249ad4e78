"""A folder for each class, perhaps under train, val and test."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from halvard_tasks.architecture.images import files
from halvard_tasks.architecture.images.pixels import SPLITS, TRAIN, Labelled
from halvard_tasks.contract import TaskError

MOST_FILES = 1_000_000

_LITTER = {"__macosx", "@eadir", "lost+found", "thumbs.db", "desktop.ini"}


def labelled(root: Path, size: int | None, notes: list[str]) -> Labelled:
    while len(inner := _folders(root)) == 1 and _folders(inner[0]):  # as unpacking an archive leaves it
        root = inner[0]
        notes.append(f"Looked for the classes in {root}, the only folder.")
    parts = {folder: SPLITS[folder.name.lower()] for folder in inner if folder.name.lower() in SPLITS}
    # A class may be called "train" too, so a split must hold folders, and have another split beside it.
    if len(parts) > 1 and any(split == TRAIN and _folders(folder) for folder, split in parts.items()):
        notes += [f"Left out {folder}, which is not train, val or test." for folder in inner if folder not in parts]
    elif parts.keys() == set(inner) and inner:
        raise TaskError(f"{root} is split into {_names(inner)}; give each of them a folder for each class.")
    else:
        for folder in filter(_folders, parts):
            notes.append(f"Took {folder} for one class; if the classes are its folders, give its path instead.")
        parts = {root: TRAIN}

    found: dict[Path, tuple[str, int]] = {}
    for part, split in parts.items():
        if loose := [path for path in _entries(part) if path.is_file()]:
            notes.append(f"Left out the files in {part} that are in no class's folder: {_names(loose)}.")
        for folder in _folders(part):
            paths = listed(folder, MOST_FILES - len(found))
            found |= dict.fromkeys(paths, (unicodedata.normalize("NFC", folder.name), split))
            if not paths:
                notes.append(f"Left out {folder}, which is empty.")
    if not found:
        raise TaskError(f"{root} has no folder with images; put each class's images in a folder named after it.")
    kept, images = files.decode(list(found), size, notes)
    return Labelled(images, [found[path][0] for path in kept], [found[path][1] for path in kept])


def listed(folder: Path, most: int = MOST_FILES) -> list[Path]:
    paths = list(islice(_walk(folder, set()), most + 1))
    if len(paths) > most:
        raise TaskError(f"With {folder} there are over {MOST_FILES:,} files, which is the limit; give a sample.")
    return paths


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, to each folder once."""
    seen.add(folder.resolve())
    for path in _entries(folder):
        if not path.is_dir():
            if path.is_file() or not path.exists():  # a broken link gets its note; a pipe would never end
                yield path
        elif path.resolve() not in seen:
            yield from _walk(path, seen)


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name[0] != "." and path.name.lower() not in _LITTER)


def _folders(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.is_dir()]


def _names(paths: list[Path]) -> str:
    return ", ".join(path.name for path in paths[:3]) + (f" and {len(paths) - 3:,} more" if len(paths) > 3 else "")
