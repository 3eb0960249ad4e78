"""The folder that holds a local study, in place of a cluster's resources."""

import fcntl
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.local.files import DRAFT_SUFFIX

FORMAT = 1
DEFAULT_PARENT = Path(".halvard")
LOCK_NAME = "halvard.lock"


class LocalError(Exception):
    """A study cannot be run or read here, for a reason that the user can mend."""


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.study_file = path / "study.json"
        self.published_file = path / "published.json"
        self.records = path / "records"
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

    def study(self) -> Study:
        if not self.holds_study():
            raise LocalError(f"{self.path} holds no study.")
        with _reading(self.study_file):
            stored = json.loads(self.study_file.read_bytes())
            if stored["format"] > FORMAT:
                raise LocalError(
                    f"{self.path} was written by a newer Halvard (format {stored['format']}; this one reads up to "
                    f"{FORMAT}). Upgrade Halvard to use it."
                )
            return Study.model_validate(stored["study"])

    def trials(self) -> list[Trial]:
        return sorted(self.each_trial(), key=lambda trial: trial.spec.number)

    def each_trial(self) -> Iterator[Trial]:
        return map(_read_trial, self.records.glob("*.json"))

    def trial(self, number: int) -> Trial | None:
        path = self.record_file(number)
        return _read_trial(path) if path.exists() else None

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

    def is_running(self) -> bool:
        if not self._lock_file.exists():
            return False
        with self._lock_file.open() as file:
            return not _try_lock(file.fileno(), fcntl.LOCK_SH)


def study_json(study: Study) -> str:
    return json.dumps({"format": FORMAT, "study": study.dump()}, indent=2) + "\n"


def trial_json(trial: Trial) -> str:
    return json.dumps(trial.dump()) + "\n"


def _read_trial(path: Path) -> Trial:
    with _reading(path):
        return Trial.model_validate(json.loads(path.read_bytes()))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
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
