"""What the API server does on `kubectl apply`, for a folder: admit a new study or an edit, and number the edits."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from halvard.api.study import Study, StudyStatus
from halvard.api.validation import InvalidStudyError, check_edit
from halvard.local.files import write_atomically
from halvard.local.folder import LocalError, StudyFolder, study_json
from halvard_trial import disk


@contextmanager
def claim(folder: StudyFolder, manifest: Study) -> Iterator[Study]:
    """Holds the folder for one run, and gives the study as it is now stored there."""
    _admit(folder, manifest)  # before the lock as well, so that a refused folder is left untouched
    folder.path.mkdir(parents=True, exist_ok=True)
    with folder.locked():
        study = _admit(folder, manifest)
        write_atomically(folder.study_file, study_json(study))
        folder.records.mkdir(exist_ok=True)
        disk.sync(folder.path)
        disk.sync(folder.path.parent)
        yield study


def _admit(folder: StudyFolder, manifest: Study) -> Study:
    if folder.holds_something_else():
        raise LocalError(f"{folder.path} is neither empty nor a study's folder. Choose another with --dir.")
    if not folder.holds_study():
        return _stamped(manifest, str(uuid.uuid4()), 1, StudyStatus())

    stored = folder.study()
    if stored.metadata.name != manifest.metadata.name:
        raise LocalError(f"{folder.path} holds another study, {stored.metadata.name}. Choose another with --dir.")
    try:
        check_edit(stored, manifest.spec)
    except InvalidStudyError as error:
        raise LocalError(f"{error}\nTo start afresh, remove {folder.path} or choose another with --dir.") from error
    generation = (stored.metadata.generation or 1) + (stored.spec.model_dump_json() != manifest.spec.model_dump_json())
    return _stamped(manifest, stored.metadata.uid, generation, stored.status)


def _stamped(manifest: Study, uid: str | None, generation: int, status: StudyStatus) -> Study:
    metadata = manifest.metadata.model_copy(update={"uid": uid, "generation": generation})
    return Study(metadata=metadata, spec=manifest.spec, status=status)
