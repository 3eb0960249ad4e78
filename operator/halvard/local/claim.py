"""What the API server does on `kubectl apply` and `patch`, for a folder: admit a study or an edit, and number it."""

import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from halvard.api.spec import StudySpec
from halvard.api.study import Study, StudyStatus
from halvard.api.validation import InvalidStudyError, check_edit, parse_spec
from halvard.local.files import write_atomically
from halvard.local.folder import LocalError, Steering, StudyFolder, study_json
from halvard.local.merge import differences, merge
from halvard_trial import disk


@contextmanager
def claim(folder: StudyFolder, manifest: Study) -> Iterator[Study]:
    """Holds the folder for one run, and gives the study as it is now stored there."""
    _admit(folder, _steered(folder, manifest)[0])  # before the lock too, so a refused folder is left untouched
    folder.path.mkdir(parents=True, exist_ok=True)
    with folder.locked():
        with folder.editing():
            steered, overruled = _steered(folder, manifest)
            study = _admit(folder, steered)
            if folder.steering_file.exists():
                _keep(folder, study, manifest.spec, overruled)
            write_atomically(folder.study_file, study_json(study))
        folder.records.mkdir(exist_ok=True)
        disk.sync(folder.path)
        disk.sync(folder.path.parent)
        yield study


def steer(folder: StudyFolder, admit: Callable[[dict[str, Any]], Study]) -> Study:
    """Stores what `admit` makes of the study. A run that is under way takes it from there, and so does the next."""
    with folder.editing():
        stored, earlier = folder.study(), folder.steering()
        spec = admit(stored.dump()).spec
        if (spec.promotion == "resume") != (stored.spec.promotion == "resume"):  # a run settles that as it starts
            raise LocalError("spec.fidelity.promotion: steering cannot turn resume on or off; edit the manifest")
        if not differences(stored.spec, spec):
            return stored
        study = _stamped(stored, stored.metadata.uid, (stored.metadata.generation or 1) + 1, stored.status)
        study.spec = spec
        _keep(folder, study, earlier.manifest if earlier else stored.spec, [])
        return study


def _keep(folder: StudyFolder, study: Study, manifest: StudySpec, overruled: list[str]) -> None:
    generation = study.metadata.generation or 1
    steering = Steering(generation=generation, manifest=manifest, spec=study.spec, overruled=overruled)
    write_atomically(folder.steering_file, json.dumps(steering.dump(), indent=2) + "\n")


def _steered(folder: StudyFolder, manifest: Study) -> tuple[Study, list[str]]:
    """The manifest with the steering that it leaves standing, and in words the steering that it overrules."""
    if not (folder.holds_study() and (steering := folder.steering())):
        return manifest, []
    if folder.study().metadata.name != manifest.metadata.name:
        return manifest, []
    merged, overruled = merge(steering.manifest, steering.spec, manifest.spec)
    try:
        return manifest.model_copy(update={"spec": parse_spec(merged)}), overruled
    except InvalidStudyError as error:
        edits = "; ".join(differences(steering.manifest, steering.spec))
        raise LocalError(
            f"The manifest does not go with how the study was steered ({edits}):\n{error}\n"
            f"Mend the manifest, or remove {folder.steering_file} to drop the steering."
        ) from error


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
