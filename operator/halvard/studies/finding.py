"""Finds the studies that an argument names: folders here, or Studies on a cluster."""

import re
from pathlib import Path

from halvard.local.folder import DEFAULT_PARENT, LocalError, StudyFolder
from halvard.local.reader import FolderReader
from halvard.studies.source import Source, StudyError, explaining


def open_study(study: str | Path, namespace: str | None = None, context: str | None = None) -> Source:
    """A name is looked up on the cluster, unless a folder of that name holds a study and no cluster is named."""
    is_name = isinstance(study, str) and re.fullmatch(r"[a-z0-9][a-z0-9.-]*", study)
    if not is_name or (StudyFolder(Path(study)).holds_study() and not (namespace or context)):
        with explaining(LocalError):
            StudyFolder(Path(study)).study()
        return _in_folder(Path(study))

    from halvard.kube.connection import ClusterError, Connection
    from halvard.kube.reader import ClusterReader

    try:
        reader = ClusterReader(Connection(namespace, context), str(study))
        reader.study()
    except ClusterError as error:
        raise StudyError(f"{error}{_hint(str(study))}") from error
    return Source(reader, ClusterError)


def list_studies(
    place: str | Path | None = None, namespace: str | None = None, context: str | None = None
) -> dict[str, Source]:
    """Those in a study's folder or a folder of them, by the folder's name; with no `place`, those of a namespace.

    A `place` that is no folder is one study's name. Each Source is new, and has read nothing yet.
    """
    if place is None:
        return _on_cluster(namespace, context)
    path = Path(place)
    with explaining():
        if namespace or context or not path.is_dir() or StudyFolder(path).holds_study():
            return {path.resolve().name: open_study(place, namespace, context)}
        inside = sorted([*path.iterdir(), *(path / DEFAULT_PARENT).glob("*")])
        return {each.name: _in_folder(each) for each in inside if StudyFolder(each).holds_study()}


def _in_folder(path: Path) -> Source:
    return Source(FolderReader(path), LocalError)


def _on_cluster(namespace: str | None, context: str | None) -> dict[str, Source]:
    from halvard.kube.connection import ClusterError, Connection
    from halvard.kube.reader import ClusterReader, study_names

    with explaining(ClusterError):
        connection = Connection(namespace, context)
        return {name: Source(ClusterReader(connection, name), ClusterError) for name in study_names(connection)}


def _hint(name: str) -> str:
    if StudyFolder(DEFAULT_PARENT / name).holds_study():
        return f"\nFor the study that ran here, give its folder: {DEFAULT_PARENT / name}"
    return "" if StudyFolder(Path(name)).holds_study() else f"\nNo folder {name} holds a study either."
