"""The one function that a task's study calls, so that its survey, its trials and its finish share a warm process."""

from __future__ import annotations

import importlib
import json
import math
import time
from pathlib import Path
from types import ModuleType

from halvard_tasks import extras, model_file
from halvard_tasks.contract import Facts, Means, Orders, Survey, TaskError
from halvard_trial import Trial

OF_NETWORKS = {"torch": "PyTorch", "PIL": "Pillow"}  # which the usual image for tasks lacks


def main(trial: Trial) -> Facts | None:
    told, began = trial.task, time.monotonic()
    root = Path(told["root"])
    orders = Orders(
        task=told["settings"],
        means=Means(**told["means"]),
        seed=told["seed"],
        folder=root / f"task-{told['revision']}",
        output=Path(told["output"]),
        deadline=began + (math.inf if told["seconds_left"] is None else told["seconds_left"]),
        trials={number: root / "trials" / str(number) for number in told["trials"]},
        best=told["best"],
        front=told["front"],
    )
    if told["chore"]:
        model_file.check_output(orders.output, "task.output")
    orders.folder.mkdir(parents=True, exist_ok=True)
    work = _trainer(told["name"])
    found: Facts | Survey | None = (
        getattr(work, told["chore"])(orders) if told["chore"] else work.attempt(orders, trial)
    )
    if isinstance(found, Survey):
        trial.findings = json.dumps({"choices": found.choices, "first": found.first})
        return found.facts
    return found


def _trainer(name: str) -> ModuleType:
    try:
        return importlib.import_module(f"halvard_tasks.{name}.work")
    except ModuleNotFoundError as missing:
        if missing.name not in OF_NETWORKS:
            raise
        raise TaskError(
            f"This task needs {OF_NETWORKS[missing.name]}. On a cluster, build the Dockerfile's target cuda and name "
            f"that image in spec.trial.image or the chart's taskImage. Not on a cluster? {extras.remedy('torch')}"
        ) from None
