"""A trial's state at each pause, kept for other trials to start from while it trains on.

A snapshot is a folder named after its step. It gets that name only once it is whole, and never changes. The operator
sees to it that nobody needs one any more by the time that its owner has paused twice since. As a population
moves in step, nobody needs those of the members that it left behind by then either.
"""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from halvard_trial.function.checkpoints import Checkpoints, drafting, publish
from halvard_trial.protocol import Assignment, Result
from halvard_trial.worker.log import LOG_NAME


class NoCheckpoint(Exception):
    @property
    def result(self) -> Result:
        return Result("failed", "NoCheckpoint", str(self))


def restore(assignment: Assignment) -> None:
    """Gives a run the state at its `start`. If this is cut off, the rerun does it again before anything reads it."""
    if assignment.origin is None or _holds_its_start(assignment):
        return
    snapshot = Path(assignment.origin, str(assignment.start))
    if not snapshot.is_dir():
        raise NoCheckpoint(f"{snapshot} is missing, so there is nothing to go on from; {_remedy(assignment)}")
    if assignment.function:
        with Checkpoints(assignment).write(assignment.start) as draft:
            shutil.copytree(snapshot, draft, symlinks=True, dirs_exist_ok=True)
    else:
        for path in _files(assignment):
            _remove(path)
        for path in snapshot.iterdir():
            _copy(path, Path(assignment.directory), link=False)


def keep(assignment: Assignment, step: float | None) -> Result | None:
    """Takes a snapshot after a run that ended well at `step`. Returns a failure if it cannot."""
    if assignment.snapshots is None or assignment.resource is None or not assignment.pauses:
        return None
    try:
        if files := _state(assignment):
            _take(assignment, Path(assignment.snapshots), files)
        elif step is None or step >= assignment.resource:  # else it has converged
            raise NoCheckpoint(f"it saved no checkpoint at step {assignment.resource}; {_remedy(assignment)}")
    except NoCheckpoint as problem:
        return problem.result
    except OSError as problem:
        return NoCheckpoint(f"its checkpoint could not be copied: {problem!s:.500}").result
    return None


def _take(assignment: Assignment, root: Path, files: list[Path]) -> None:
    snapshot = root / str(assignment.resource)
    if not snapshot.exists():  # else this is a rerun, and a child may be reading the first run's
        with drafting(root) as draft:
            for path in files:
                # A function's checkpoint is never written again, whereas a command overwrites its files.
                _copy(path, draft, link=bool(assignment.function))
            publish(draft, snapshot)
    for other in root.iterdir():
        if other.name not in (str(assignment.start), snapshot.name):
            _remove(other)
    if not assignment.function:
        (root / f"untouched-since-{assignment.resource}").touch()
    _sweep(root.parent, assignment)


def _sweep(everyone: Path, assignment: Assignment) -> None:
    """Later trials are left alone, as they may be of a newer population."""
    for owner in everyone.iterdir():
        if owner.name.isdecimal() and int(owner.name) < assignment.number:
            with suppress(OSError):  # another worker may be at it too
                steps = [int(snapshot.name) for snapshot in owner.iterdir() if snapshot.name.isdecimal()]
                if steps and max(steps) < assignment.start:
                    shutil.rmtree(owner)


def _holds_its_start(assignment: Assignment) -> bool:
    if assignment.function:
        saved = Checkpoints(assignment).latest()
        return saved is not None and saved.step >= assignment.start
    # A command that was cut off may have left anything behind, so the mark holds for one run only.
    try:
        Path(str(assignment.snapshots), f"untouched-since-{assignment.start}").unlink()
    except FileNotFoundError:
        return False
    return True


def _state(assignment: Assignment) -> list[Path]:
    if not assignment.function:
        return _files(assignment)
    saved = Checkpoints(assignment).at(assignment.resource)
    return list(saved.folder.iterdir()) if saved else []


def _files(assignment: Assignment) -> list[Path]:
    """What a command has put in its directory."""
    directory = Path(assignment.directory)
    ours = (directory / LOG_NAME, Path(assignment.working_dir or ""))
    return [path for path in directory.iterdir() if path not in ours]


def _remedy(assignment: Assignment) -> str:
    if assignment.function:
        return "under pbt, save with trial.checkpoint(step) at trial.resource, and load trial.restored"
    return "under pbt, save into $(trial.directory) before exiting, and load what is there on starting"


def _copy(path: Path, folder: Path, link: bool) -> None:
    copy = _link if link else shutil.copy2
    if path.is_symlink():
        (folder / path.name).symlink_to(path.readlink())
    elif path.is_dir():
        shutil.copytree(path, folder / path.name, symlinks=True, copy_function=copy)
    else:
        copy(str(path), str(folder / path.name))


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # not every volume has hard links
        shutil.copy2(source, target)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
