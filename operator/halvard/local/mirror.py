"""A trial's own view of the project folder, so that what one trial writes reaches neither the user nor another trial.

Folders are real, and small files and saved models are copies, since a script may overwrite them. The rest are links,
which bounds the cost of a mirror. A large file that is written through its link all the same stops the study.
"""

import os
import shutil
import stat
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from halvard.local.files import DRAFT_SUFFIX
from halvard.local.folder import DEFAULT_PARENT, LOCK_NAME

MAX_ENTRIES = 1000
MAX_FOLDER_ENTRIES = 200
MAX_COPY_BYTES = 64 * 2**20
MAX_TOTAL_COPY_BYTES = 128 * 2**20
MAX_TOTAL_MODEL_BYTES = 4 * 2**30  # besides

SOURCE_SUFFIXES = {".py", ".pyc", ".pyi", ".sh", ".r", ".jl", ".so", ".c", ".cc", ".cpp", ".cu", ".h"}
MODEL_SUFFIXES = {".pt", ".pth", ".ckpt", ".safetensors", ".h5", ".keras", ".onnx", ".pkl", ".joblib", ".msgpack"}
MODEL_WORDS = ("model", "weights", "checkpoint", "ckpt")  # as in pytorch_model.bin and checkpoint.pth.tar
MARKS_OF_A_WHOLE = {"pyvenv.cfg", "conda-meta", LOCK_NAME}

Stamps = dict[Path, tuple[int, int]]  # the size and time of each file


@dataclass(frozen=True)
class Mirrored:
    copies: Stamps = field(default_factory=dict)
    shared: Stamps = field(default_factory=dict)  # the originals that were too large to copy

    def copy(self, source: Path, twin: Path) -> None:
        """Half a copy, left by a full disk or a kill, would pass for what the trial wrote."""
        draft = twin.with_name(".halvard" + DRAFT_SUFFIX)
        try:
            shutil.copy2(source, draft)
            draft.replace(twin)
        finally:
            draft.unlink(missing_ok=True)
        self.copies[twin] = _stamp(twin)

    def check_shared(self) -> None:
        for source, stamp in self.shared.items():
            if source.is_file() and _stamp(source) != stamp:
                raise OSError(
                    f"{source} changed while a trial ran. It is too large to copy, so all trials share it, and "
                    "that run does not count. If the program writes it, have it write under $(trial.directory)."
                )


def mirror(project: Path, target: Path, leave_out: Path) -> Mirrored:
    """Whatever `target` already holds stays. Shallow entries have the first claim on the limits."""
    made = Mirrored()
    entries_left, bytes_left, model_bytes_left = MAX_ENTRIES, MAX_TOTAL_COPY_BYTES, MAX_TOTAL_MODEL_BYTES
    target.mkdir(parents=True, exist_ok=True)
    queue = deque(_smallest_first(list(project.iterdir())))
    while queue:
        source = queue.popleft()
        twin = target / source.relative_to(project)
        if source == leave_out or source.name == DEFAULT_PARENT.name or twin.is_symlink() or twin.is_file():
            continue
        children = _children(source, min(entries_left, MAX_FOLDER_ENTRIES))
        if children is not None:
            twin.mkdir(exist_ok=True)
            entries_left -= len(children)
            queue.extend(_smallest_first(children))
        elif twin.exists():
            continue
        elif not _may_be_overwritten(source):
            twin.symlink_to(source)
        else:
            with suppress(FileNotFoundError):  # such as an editor's temporary file
                if (size := _size(source)) <= min(bytes_left, MAX_COPY_BYTES):
                    made.copy(source, twin)
                    bytes_left -= size
                elif size <= model_bytes_left and _is_writable_model(source):
                    made.copy(source, twin)
                    model_bytes_left -= size
                else:
                    made.shared[source] = _stamp(source)
                    twin.symlink_to(source)
    return made


def tidy(project: Path, target: Path, copies: Stamps) -> None:
    """Leaves in `target` only what the trial wrote, and removes it if that is nothing."""
    if not target.is_dir():
        return
    for twin in list(target.iterdir()):
        source = project / twin.name
        if twin.is_symlink():
            if twin.readlink() == source:
                twin.unlink()
        elif twin.is_dir() and source.is_dir():
            tidy(source, twin, copies)
        elif twin.is_file() and _is_unchanged(twin, source, copies):
            twin.unlink()
    if not any(target.iterdir()):
        target.rmdir()


def _is_unchanged(twin: Path, source: Path, copies: Stamps) -> bool:
    if twin in copies:  # its source may have moved on, as a log does
        return _stamp(twin) == copies[twin]
    return source.is_file() and _stamp(twin) == _stamp(source)  # left by a run that was killed


def _children(source: Path, limit: int) -> list[Path] | None:
    """None for a file, and for a folder that is to be linked whole."""
    if source.name.startswith(".") or source.is_symlink() or not source.is_dir():
        return None
    if not os.access(source, os.R_OK | os.X_OK):
        return None
    with os.scandir(source) as entries:
        names = [entry.name for entry in islice(entries, limit + 1)]
    if len(names) > limit or MARKS_OF_A_WHOLE.intersection(names):
        return None
    return [source / name for name in names]


def _may_be_overwritten(source: Path) -> bool:
    return source.suffix.lower() not in SOURCE_SUFFIXES and os.access(source, os.R_OK) and source.is_file()


def _is_writable_model(source: Path) -> bool:
    is_model = source.suffix.lower() in MODEL_SUFFIXES or any(word in source.name.lower() for word in MODEL_WORDS)
    return is_model and bool(source.stat().st_mode & stat.S_IWUSR)


def _smallest_first(paths: list[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: (_size(path), path.name))


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:  # a dangling link, or a file that has just gone
        return 0


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
