"""The folder that holds a local study, in place of a cluster's resources."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import Field

from halvard.api.base import Model, in_bulk
from halvard.api.spec import StudySpec
from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.local.files import DRAFT_SUFFIX

FORMAT = 1
DEFAULT_PARENT = Path(".halvard")
LOCK_NAME = "halvard.lock"


class LocalError(Exception):
    """A study cannot be run or read here, for a reason that the user can mend."""


class Steering(Model):
    """The edits that were made to the folder, and not to the manifest. A run only reads this, so it overwrites none."""

    format: int = FORMAT
    generation: int
    manifest: StudySpec
    """As it was last run."""
    spec: StudySpec
    overruled: list[str] = Field(default_factory=list)
    """What the last run's manifest undid."""


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.study_file = path / "study.json"
        self.published_file = path / "published.json"
        self.steering_file = path / "steering.json"
        self.data_file = path / "data.json"
        self.records = path / "records"
        self.snapshots = path / "snapshots"
        self._lock_file = path / LOCK_NAME

    def record_file(self, number: int) -> Path:
        return self.records / f"{number}.json"

    def trial_directory(self, number: int) -> Path:
        return self.path / "trials" / str(number)

    def holds_study(self) -> bool:
        return self.study_file.is_file()

    def holds_something_else(self) -> bool:
        if self.holds_study() or not self.path.exists():
            return False
        left_by_a_first_run = {LOCK_NAME, self.study_file.name, self.study_file.name + DRAFT_SUFFIX}
        return not self.path.is_dir() or any(entry.name not in left_by_a_first_run for entry in self.path.iterdir())

    def as_last_run(self) -> Study:
        if not self.holds_study():
            raise LocalError(f"{self.path} holds no study.")
        with _reading(self.study_file):
            return Study.model_validate(self._stored(self.study_file)["study"])

    def study(self) -> Study:
        """With the steering that no run has taken yet."""
        study = self.as_last_run()
        if (steering := self.steering()) and steering.generation > (study.metadata.generation or 1):
            study.spec, study.metadata.generation = steering.spec, steering.generation
        return study

    def steering(self) -> Steering | None:
        try:
            with _reading(self.steering_file):
                return Steering.model_validate(self._stored(self.steering_file))
        except FileNotFoundError:
            return None

    def data_checksums(self) -> dict[str, dict[str, int]]:
        """Of a task's files or a trial's script, by the digest of each program that has read them."""
        with _reading(self.data_file):
            return dict(self._stored(self.data_file)["data"]) if self.data_file.exists() else {}

    def _stored(self, path: Path) -> Any:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise LocalError(
                f"{self.path} was written by a newer Halvard (format {stored['format']}; this one reads up to "
                f"{FORMAT}). Upgrade Halvard to use it."
            )
        return stored

    def trials(self) -> list[Trial]:
        with in_bulk():
            return sorted(self.each_trial(), key=lambda trial: trial.spec.number)

    def each_trial(self) -> Iterator[Trial]:
        return map(read_trial, self.records.glob("*.json"))

    def trial(self, number: int) -> Trial | None:
        path = self.record_file(number)
        return read_trial(path) if path.exists() else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The kernel frees the lock however this process ends, and no worker inherits it."""
        with self._lock_file.open("a") as file:
            for _ in range(10):  # a reader holds it for a moment, to see whether the study is running
                if _try_lock(file.fileno(), fcntl.LOCK_EX):
                    yield
                    return
                time.sleep(0.02)
        raise LocalError(f"{self.path} is in use: another `halvard run` is already running this study.")

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Waits for its turn to change the spec. The lock is on the folder itself, as a run holds the other."""
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def is_running(self) -> bool:
        if not self._lock_file.exists():
            return False
        with self._lock_file.open() as file:
            return not _try_lock(file.fileno(), fcntl.LOCK_SH)


def study_json(study: Study) -> str:
    return json.dumps({"format": FORMAT, "study": study.dump()}, indent=2) + "\n"


def trial_json(trial: Trial) -> str:
    return json.dumps(trial.dump()) + "\n"


def read_trial(path: Path | str) -> Trial:
    with _reading(path), open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each would be slow)
        text = file.read()
        # The quicker parser refuses half a surrogate pair, as in a file name that is not UTF-8.
        return Trial.model_validate(json.loads(text)) if rb"\ud" in text else Trial.model_validate_json(text)


@contextmanager
def _reading(path: Path | str) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError) as error:
        raise LocalError(f"{path} is damaged, or was not written by Halvard.") from error


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
