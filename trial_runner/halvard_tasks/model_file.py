"""A saved model: a zip with a report in JSON, which is safe to read, and the model itself, which is not."""

from __future__ import annotations

import json
import pickle
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol

from halvard_tasks.contract import TaskError
from halvard_tasks.drafts import draft_of
from halvard_trial.disk import sync

FORMAT = 1
REPORT, MODEL = "report.json", "model.pickle"


class Model(Protocol):
    def answer(self, data: Path | None) -> Any:
        """A data frame of predictions for that file, as `halvard predict` prints it."""


def save(path: Path, model: Model, report: dict[str, Any]) -> None:
    with (
        writing(path, report, ["numpy", "pandas", "scikit-learn", "lightgbm"]) as archive,
        archive.open(MODEL, "w", force_zip64=True) as file,
    ):
        pickle.dump(model, file, protocol=5)


@contextmanager
def writing(path: Path, report: dict[str, Any], libraries: list[str]) -> Iterator[zipfile.ZipFile]:
    """All or nothing. `report` has at least `task`, `scores` and a `leaderboard`, which is a list of rows."""
    versions = {name: metadata.version(name) for name in ("halvard", *libraries)}
    with draft_of(path) as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(REPORT, json.dumps({"format": FORMAT, "versions": versions, **report}, indent=2))
            yield archive
        sync(draft)


@contextmanager
def replacing(path: Path) -> Iterator[None]:
    """Where no new model can be made, the earlier one is moved, so that nobody takes it for this study's."""
    try:
        yield
    except TaskError as error:
        if not path.is_file():
            raise
        aside = path.replace(path.with_name(f"{path.name}.previous"))
        raise TaskError(f"{error} The earlier model is now {aside.name}.") from error


def report(path: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            found = dict(json.loads(archive.read(REPORT)))
        newer = found["format"] > FORMAT
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
        raise TaskError(f"{path} is not a model; give the file that halvard fit or a study saved.") from error
    if newer:
        raise TaskError(f"{path} was saved by a newer Halvard (format {found['format']}). Upgrade Halvard to use it.")
    return found


def is_model(path: Path) -> bool:
    try:
        return path.is_file() and bool(report(path))
    except (TaskError, OSError):
        return False


def check_output(path: Path, field: str) -> None:
    """Only a model may be replaced by one. `field` is where the user gave the path."""
    if path.exists() and not is_model(path):
        raise TaskError(f"{path} exists and is not a model. Choose another place with {field}.")


def load(path: Path) -> Any:
    versions = report(path)["versions"]
    try:
        with zipfile.ZipFile(path) as archive, archive.open(MODEL) as file:
            return pickle.load(file)
    except (ImportError, AttributeError, pickle.UnpicklingError, zipfile.BadZipFile) as error:
        saved_with = " ".join(f"{name}=={version}" for name, version in versions.items())
        raise TaskError(f"{path} cannot be loaded: {error}. It was saved with {saved_with}.") from error
