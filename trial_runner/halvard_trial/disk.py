"""Makes writes last, and tells when a disk is full."""

from __future__ import annotations

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

FULL = (errno.ENOSPC, errno.EDQUOT)

_PROBE_BYTES = 1 << 16


def sync(path: Path) -> None:
    """Returns once a file's content, or a folder's list of names, would survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def is_full(folder: Path) -> bool:
    """It tries a write, since the count of free blocks knows nothing of quotas or inodes."""
    probe = folder / f".probe-{os.urandom(8).hex()}"
    try:
        probe.write_bytes(bytes(_PROBE_BYTES))
    except OSError as problem:
        return problem.errno in FULL
    finally:
        with suppress(OSError):
            probe.unlink()
    return False


def takes_most(folder: Path) -> bool:
    """Whether what it holds is over half of its disk."""
    try:
        return 2 * sum(path.lstat().st_size for path in folder.rglob("*")) > shutil.disk_usage(folder).total
    except OSError:
        return False
