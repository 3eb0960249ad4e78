"""The one function that a task's study calls, so that its survey, its trials and its finish share a warm process."""

from __future__ import annotations

import importlib
import math
import time
from pathlib import Path

from halvard_tasks import model_file
from halvard_tasks.contract import Facts, Means, Orders
from halvard_trial import Trial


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
    )
    if told["chore"]:
        model_file.check_output(orders.output, "task.output")
    orders.folder.mkdir(parents=True, exist_ok=True)
    work = importlib.import_module(f"halvard_tasks.{told['name']}.work")
    facts: Facts | None = getattr(work, told["chore"])(orders) if told["chore"] else work.attempt(orders, trial)
    return facts
