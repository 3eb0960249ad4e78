"""Joules used: counted by the hardware where it allows that, and else a labelled estimate.

The counters cover whole devices, so they include the neighbours' work.
"""

from __future__ import annotations

import ctypes
import time
from contextlib import suppress
from pathlib import Path

RAPL = Path("/sys/class/powercap")
NVML = "libnvidia-ml.so.1"
WATTS_A_CORE = 10  # for the estimate: a server's rated power, divided by its cores
WATTS_A_GPU = 300


class Meter:
    """Runs from when it is made. `gpu` is the UUID of a GPU to count too, as nvidia-smi shows it."""

    def __init__(self, gpu: str | None = None) -> None:
        self._gpu, self._gpu_start, self._processors = gpu, _gpu_joules(gpu) if gpu else None, _processors()
        self._busy, self._began = time.process_time(), time.perf_counter()

    @property
    def source(self) -> str:
        estimate = f"an estimate, at {WATTS_A_CORE} W for each busy core"
        processors = "RAPL, for whole processors" if self._processors else estimate
        gpu = f"an estimate, at {WATTS_A_GPU} W for the GPU" if self._gpu_start is None else "NVML, for the whole GPU"
        return f"{gpu}, and {processors}" if self._gpu else processors

    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def joules(self) -> float:
        seconds, busy = self.seconds(), time.process_time() - self._busy
        used = [(now - then) % wrap for (then, wrap), (now, _) in zip(self._processors, _processors(), strict=False)]
        joules = sum(used) / 1e6 if used else busy * WATTS_A_CORE
        if not self._gpu:
            return joules
        start, end = self._gpu_start, _gpu_joules(self._gpu)
        return joules + (seconds * WATTS_A_GPU if start is None or end is None else end - start)


def _processors() -> list[tuple[int, int]]:
    """Each processor's microjoules so far, and where that count wraps. Most systems let only root read them."""
    with suppress(OSError, ValueError):
        return [
            (int((zone / "energy_uj").read_text()), int((zone / "max_energy_range_uj").read_text()))
            for zone in sorted(RAPL.glob("intel-rapl:?"))
            if (zone / "name").read_text().startswith("package")
        ]
    return []


def _gpu_joules(uuid: str) -> float | None:
    """Since the driver was loaded. Cards older than Volta keep no count."""
    device, millijoules = ctypes.c_void_p(), ctypes.c_ulonglong()
    with suppress(OSError, AttributeError):
        nvml = ctypes.CDLL(NVML)
        failed = (
            nvml.nvmlInit_v2()
            or nvml.nvmlDeviceGetHandleByUUID(uuid.encode(), ctypes.byref(device))
            or nvml.nvmlDeviceGetTotalEnergyConsumption(device, ctypes.byref(millijoules))
        )
        return None if failed else millijoules.value / 1e3
    return None
