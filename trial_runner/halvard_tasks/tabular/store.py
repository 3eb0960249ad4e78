"""What one run leaves for later ones, which may be on other machines."""

from __future__ import annotations

import pickle
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from halvard_tasks.contract import Facts
from halvard_tasks.drafts import draft_of
from halvard_tasks.tabular.learners.base import Settings
from halvard_tasks.tabular.pipeline import Pipeline
from halvard_tasks.tabular.scores import Array
from halvard_tasks.tabular.survey import Table

TABLE, REST, RESULT, PIPELINES = "table.pickle", "rest.pickle", "result.pickle", "pipelines.pickle"


@dataclass(frozen=True)
class Result:
    """A trial that trained to the end."""

    directory: Path
    number: int
    params: Settings
    metrics: Facts
    seconds: float
    guess: Array

    @cached_property
    def pipelines(self) -> list[Pipeline]:
        return list(read(self.directory / PIPELINES))


def write(path: Path, value: object) -> None:
    with draft_of(path) as draft, draft.open("wb") as file:
        pickle.dump(value, file, protocol=5)


def read(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def table(folder: Path) -> Table:
    return _table(folder / TABLE, (folder / TABLE).stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _table(path: Path, version: int) -> Table:
    found: Table = read(path)
    return found
