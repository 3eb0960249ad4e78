"""Finds the study that an argument names: a folder here, or a Study on a cluster."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.cli.errors import BadInputError
from halvard.local.folder import DEFAULT_PARENT, LocalError, StudyFolder
from halvard.local.reader import FolderReader


class Source(Protocol):
    def study(self) -> Study: ...

    def trials(self) -> list[Trial]: ...

    def trial(self, number: int) -> Trial | None: ...

    def log(self, trial: Trial, *, follow: bool) -> Iterator[bytes] | None:
        """The lines of its output, or None if they are not to be had."""


@contextmanager
def open_source(study: str, namespace: str | None, context: str | None) -> Iterator[Source]:
    is_name = re.fullmatch(r"[a-z0-9][a-z0-9.-]*", study)
    if not is_name or (StudyFolder(Path(study)).holds_study() and not (namespace or context)):
        try:
            yield FolderReader(Path(study))
        except LocalError as error:
            raise BadInputError(str(error)) from error
        return

    from halvard.kube.reader import ClusterError, ClusterReader

    try:
        yield ClusterReader(study, namespace, context)
    except ClusterError as error:
        raise BadInputError(f"{error}{_hint(study)}") from error


def _hint(name: str) -> str:
    if StudyFolder(DEFAULT_PARENT / name).holds_study():
        return f"\nFor the study that ran here, give its folder: {DEFAULT_PARENT / name}"
    return "" if StudyFolder(Path(name)).holds_study() else f"\nNo folder {name} holds a study either."
