"""The networks in a model file: the best at the top of the zip, and the rest of the front under `front/TRIAL/`."""

from __future__ import annotations

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from halvard_tasks import model_file
from halvard_tasks.contract import TaskError

TASK = "architecture"
ARCHITECTURE, WEIGHTS, PROGRAM = FILES = ("architecture.json", "weights.pt", "program.pt2")


def save(path: Path, report: dict[str, Any], best: int, folders: Mapping[int, Path]) -> None:
    """`folders` has each trial's `FILES`."""
    with model_file.writing(path, {"task": TASK, "best": best, "saved": [*folders], **report}, ["torch"]) as archive:
        for trial, folder in folders.items():
            for name in FILES:
                archive.write(folder / name, _place(name, trial, best))


def read(path: Path, trial: int | None = None) -> dict[str, bytes]:
    """The `FILES` of the best network, or of that trial's."""
    report = model_file.report(path)
    if report.get("task") != TASK:
        raise TaskError(f"{path} holds no network for images, and only those can be exported.")
    try:
        trial = report["best"] if trial is None else trial
        if trial not in report["saved"]:
            raise TaskError(f"--trial: {path} holds only those numbered {', '.join(map(str, report['saved']))}.")
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(_place(name, trial, report["best"])) for name in FILES}
    except (zipfile.BadZipFile, KeyError) as error:
        raise TaskError(f"{path} is damaged: {error}. Copy it again, or fit another.") from error


def _place(name: str, trial: int, best: int) -> str:
    return name if trial == best else f"front/{trial}/{name}"
