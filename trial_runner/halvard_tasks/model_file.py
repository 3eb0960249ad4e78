"""A saved model: a zip with a report in JSON, which is safe to read, and the model itself as a pickle, which is not."""

from __future__ import annotations

import json
import pickle
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol

from halvard_tasks.contract import TaskError

FORMAT = 1
REPORT, MODEL = "report.json", "model.pickle"


class Model(Protocol):
    def answer(self, data: Path | None) -> Any:
        """A data frame of predictions for that file, as `halvard predict` prints it."""


def save(path: Path, model: Model, report: dict[str, Any]) -> None:
    """All or nothing. `report` has at least `task`, `scores` and a `leaderboard`, which is a list of rows."""
    versions = {name: metadata.version(name) for name in ("halvard", "numpy", "pandas", "scikit-learn", "lightgbm")}
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.draft")
    with zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(REPORT, json.dumps({"format": FORMAT, "versions": versions, **report}, indent=2))
        with archive.open(MODEL, "w", force_zip64=True) as file:
            pickle.dump(model, file, protocol=5)
    draft.replace(path)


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
