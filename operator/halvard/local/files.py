"""Writes that a crash or a power cut leaves either done or not done."""

import os
from pathlib import Path

DRAFT_SUFFIX = ".draft"


def write_atomically(path: Path, text: str) -> None:
    draft = path.with_name(path.name + DRAFT_SUFFIX)
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
