"""What a model costs to keep, and to predict 1,000 rows with."""

from __future__ import annotations

import pickle
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from halvard_tasks.contract import Facts

NAMES = ("inference_ms", "model_mb", "energy_j")
RAPL = Path("/sys/class/powercap")
WATTS_A_CORE = 10  # for the estimate: a server's rated power, divided by its cores
REPEATS = 3


def measure(model: object, predict: Callable[[], object]) -> Facts:
    """The middle of several calls, after one that loads what the model puts off."""
    predict()
    seconds, joules = zip(*(_call(predict) for _ in range(REPEATS)), strict=True)
    size = len(pickle.dumps(model, protocol=5))
    middle = REPEATS // 2
    return {"inference_ms": sorted(seconds)[middle] * 1e3, "model_mb": size / 1e6, "energy_j": sorted(joules)[middle]}


def energy_source() -> str:
    return "RAPL, for whole processors" if _counters() else f"an estimate, at {WATTS_A_CORE} W for each busy core"


def _call(predict: Callable[[], object]) -> tuple[float, float]:
    before, busy, began = _counters(), time.process_time(), time.perf_counter()
    predict()
    seconds, busy = time.perf_counter() - began, time.process_time() - busy
    used = [(now - then) % wrap for (then, wrap), (now, _) in zip(before, _counters(), strict=False)]
    return seconds, sum(used) / 1e6 if used else busy * WATTS_A_CORE


def _counters() -> list[tuple[int, int]]:
    """Each processor's microjoules so far, and where that count wraps. Most systems let only root read them."""
    with suppress(OSError, ValueError):
        return [
            (int((zone / "energy_uj").read_text()), int((zone / "max_energy_range_uj").read_text()))
            for zone in sorted(RAPL.glob("intel-rapl:?"))
            if (zone / "name").read_text().startswith("package")
        ]
    return []
