"""A trial's checkpoints. Each is a folder that gets its name only once all of it is on disk."""

from __future__ import annotations

import errno
import math
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from halvard_trial import disk
from halvard_trial.protocol import Assignment

# The serial number lets a step be saved again without first removing its older copy.
_NAME = re.compile(r"(?P<serial>\d+)-step-(?P<step>\d+)-of-(?P<resource>.+)")


class Checkpoint(NamedTuple):
    serial: int
    step: int
    resource: str
    folder: Path


class Checkpoints:
    def __init__(self, assignment: Assignment) -> None:
        self._root = Path(assignment.directory).absolute() / "checkpoints"
        self._resource = str(assignment.resource)
        self._restores = assignment.restores
        self._last_step = assignment.resource if isinstance(assignment.resource, int) else math.inf

    def latest(self) -> Checkpoint | None:
        """Never one from the run's last step: that would leave a rerun nothing to train, and so nothing to report."""
        usable = (saved for saved in self._committed() if self._restores or saved.resource == self._resource)
        return max((saved for saved in usable if saved.step < self._last_step), default=None)

    def at(self, step: int | float | None) -> Checkpoint | None:
        return max((saved for saved in self._committed() if saved.step == step), default=None)

    def tidy(self) -> None:
        """Once the run has ended well, it needs none to fall back on."""
        self._keep_only(max(self._committed(), default=None))

    def discard_drafts(self) -> None:
        """Those of a run that was killed may take up the room for the next checkpoint."""
        for draft in self._root.glob("draft-*"):
            shutil.rmtree(draft, ignore_errors=True)

    @contextmanager
    def write(self, step: int) -> Iterator[Path]:
        with drafting(self._root) as draft:
            yield draft
            self._commit(draft, step)

    def _commit(self, draft: Path, step: int) -> None:
        serial = 1 + max((saved.serial for saved in self._committed()), default=0)
        publish(draft, self._root / f"{serial}-step-{step}-of-{self._resource}")
        self._keep_only(max(self._committed()), self.latest())

    def _keep_only(self, *kept: Checkpoint | None) -> None:
        for other in set(self._committed()) - set(kept):
            with suppress(OSError):  # it loses its name first, so that no rerun finds half of it
                other.folder.rename(_draft_in(self._root))
        self.discard_drafts()

    def _committed(self) -> Iterator[Checkpoint]:
        for folder in self._root.iterdir() if self._root.is_dir() else ():
            if name := _NAME.fullmatch(folder.name):
                yield Checkpoint(int(name["serial"]), int(name["step"]), name["resource"], folder)


@contextmanager
def drafting(root: Path) -> Iterator[Path]:
    """A new folder, which is removed unless it is published."""
    draft = _draft_in(root)
    draft.mkdir(parents=True)
    try:
        yield draft
    except Exception as problem:
        # Libraries word this in their own ways, and the disk will have room again once the draft has gone.
        if disk.is_full(draft):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(root)) from problem
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish(draft: Path, name: Path) -> None:
    """Gives a folder its name once all of it is on disk."""
    for path in [*draft.rglob("*"), draft]:
        if path.is_file() or path.is_dir():
            disk.sync(path)
    draft.rename(name)
    disk.sync(name.parent)


def _draft_in(root: Path) -> Path:
    return root / f"draft-{os.urandom(8).hex()}"
