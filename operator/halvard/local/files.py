"""Writes that a crash or a power cut leaves either done or not done."""

import os
from contextlib import suppress
from pathlib import Path

from halvard_trial import disk

DRAFT_SUFFIX = ".draft"


def write_atomically(path: Path, text: str) -> None:
    draft = path.with_name(path.name + DRAFT_SUFFIX)
    try:
        with draft.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        disk.sync(path.parent)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error  # a failed write names no file


def explained(error: Exception) -> str:
    if not (isinstance(error, OSError) and error.filename):
        return str(error)
    if error.errno in disk.FULL:
        return f"The disk that holds {error.filename} is full: {error.strerror}."
    return f"{error.filename}: {error.strerror}"
