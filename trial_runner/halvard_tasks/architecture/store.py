"""What the survey and the measuring leave in the task's folder for later runs."""

from __future__ import annotations

import functools
from pathlib import Path

from halvard_tasks.architecture import images
from halvard_tasks.architecture.data import Data
from halvard_tasks.architecture.devices import best_device
from halvard_tasks.architecture.hardware.table import LatencyTable

TABLE = "latency.json"


@functools.lru_cache(maxsize=1)
def data(folder: Path) -> Data:
    """It stays on the device from one trial to the next."""
    return images.load(folder).to(best_device())


def table(folder: Path) -> LatencyTable | None:
    return LatencyTable.load(folder / TABLE) if (folder / TABLE).exists() else None
