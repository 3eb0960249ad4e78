"""Reads the series once, and lays out the folds for all trials."""

from __future__ import annotations

import functools
import pickle
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from halvard_tasks import extras
from halvard_tasks.contract import Facts, Orders, TaskError
from halvard_tasks.forecasting import seasons, space, validation
from halvard_tasks.forecasting.history import History
from halvard_tasks.forecasting.model import Forecaster
from halvard_tasks.forecasting.panel import Panel

FOLDS, REST = "folds.pickle", "rest.pickle"
CELLS_A_SECOND = 2000  # of the budget, in a fold: smoothing them all then takes about a fiftieth of it


def survey(orders: Orders) -> Facts:
    task, has_torch = orders.task, find_spec("torch") is not None
    if not has_torch and (nets := [model for model in task.get("models", []) if model in space.NETS]):
        raise TaskError(f"models: {nets[0]} needs PyTorch. Leave it out, or add that. {extras.remedy('torch')}")
    panel, horizon = Panel.read(Path(task["data"]), task), task["horizon"]
    possible = [task["season"]] if task.get("season") else seasons.candidates(panel.calendar)
    longest = max(1000, 6 * max(possible, default=1), 12 * horizon)
    values = panel.matrix(longest)
    width = values.shape[1]
    season = seasons.choose(values[:, : max(width - horizon, width // 2)], possible)
    season = task.get("season") or (season if season < width else 1)
    cells = int(CELLS_A_SECOND * min(orders.means.seconds or 60, 1000))
    folds, test = validation.split(values, season, horizon, cells, orders.seed)
    if not folds:
        raise TaskError(
            "target: too few values follow one another to judge a forecast by. "
            "Give more history, with a row of 0 wherever nothing happened."
        )
    history = History(values, season)
    (orders.folder / FOLDS).write_bytes(pickle.dumps(folds))
    (orders.folder / REST).write_bytes(pickle.dumps((Forecaster(panel, season, horizon, longest, []), history, test)))

    seasonal = f"a season of {season}" if season > 1 else "no season"
    print(f"{history.count} series, with a value {panel.calendar.name} and {seasonal}.")
    if gaps := int(history.lengths.sum() - history.seen.sum()):
        print(f"Periods with no value ({gaps} of {history.lengths.sum()}) count as unknown, not as 0.")
    if len(ends := panel.ends["time"].unique()) > 1:
        print(f"The series end between {ends.min()} and {ends.max()}, and each is forecast from its own last value.")
    if not test:
        print(f"The series are too short to keep {horizon} periods back, so there will be no test score.")
    return {"rows": len(panel.rows), "series": history.count, "season": season, "gaps": gaps, "torch": int(has_torch)}


@functools.lru_cache(maxsize=1)
def folds(folder: Path) -> list[validation.Fold]:
    """Kept between trials, with all that has been derived from their histories."""
    return list(pickle.loads((folder / FOLDS).read_bytes()))


def rest(folder: Path) -> Any:
    """What no trial reads: the forecaster, as yet without members, the whole history, and the test."""
    return pickle.loads((folder / REST).read_bytes())
