"""Joules used: counted by the hardware where it allows that, and else a labelled estimate.

The counters cover whole devices, so they include the neighbours' work unless a subclass gives its shares.
"""

from __future__ import annotations

import time
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from halvard_trial.protocol import ESTIMATE, WATTS_A_CORE, WATTS_A_GPU

with suppress(ImportError):  # some builds of Python have none
    import ctypes

RAPL = Path("/sys/class/powercap")
NVML = "libnvidia-ml.so.1"
VISIBLE = "CUDA_VISIBLE_DEVICES"

_NO_NVML = (OSError, AttributeError, NameError)


class Meter:
    """Runs from when it is made. `gpus` count too, each given by its UUID, as nvidia-smi shows it."""

    watts_a_core: float = WATTS_A_CORE
    watts_a_gpu: float = WATTS_A_GPU

    def __init__(self, *gpus: str | None) -> None:
        self._gpus = {gpu: _gpu_joules(gpu) for gpu in gpus if gpu}
        self._processors = self._count_processors()
        self._busy, self._began = self._busy_seconds(), time.perf_counter()
        self._read_at, self._joules = self._began, 0.0
        self.sources: set[str] = set()  # of the joules so far

    @property
    def source(self) -> str:
        estimate = f"an estimate, at {self.watts_a_core} W for each busy core"
        processors = "RAPL, for whole processors" if self._processors else estimate
        is_counted = None not in self._gpus.values()
        gpu = "NVML, for the whole GPU" if is_counted else f"an estimate, at {self.watts_a_gpu} W for the GPU"
        return f"{gpu}, and {processors}" if self._gpus else processors

    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def joules(self) -> float:
        """So far. RAPL's count wraps in some minutes, so call this more often than that."""
        then, self._read_at = self._read_at, time.perf_counter()
        self._joules += self._by_processors() + sum(self._by_gpu(gpu, self._read_at - then) for gpu in self._gpus)
        return self._joules

    def _by_processors(self) -> float:
        busy = max(0, self._busy_seconds() - self._busy)
        self._busy += busy
        before, self._processors = self._processors, self._count_processors() if self._processors else []
        self.sources.add("RAPL" if self._processors else ESTIMATE)
        if not self._processors:
            return busy * self.watts_a_core
        used = sum((now - then) % wrap for (then, wrap), (now, _) in zip(before, self._processors, strict=False))
        return used / 1e6 * self._share_of_processors(busy)

    def _by_gpu(self, gpu: str, seconds: float) -> float:
        before, now = self._gpus[gpu], _gpu_joules(gpu)
        self._gpus[gpu] = now
        if before is None or now is None or now < before:  # a driver that is loaded again counts from 0
            self.sources.add(ESTIMATE)
            return seconds * self.watts_a_gpu * self._share_of_gpu(gpu)
        self.sources.add("NVML")
        return (now - before) * self._share_of_gpu(gpu)

    def _count_processors(self) -> list[tuple[int, int]]:
        """Each processor's microjoules so far, and where that count wraps. Most systems let only root read them."""
        with suppress(OSError, ValueError):
            return [
                (int((zone / "energy_uj").read_text()), int((zone / "max_energy_range_uj").read_text()))
                for zone in sorted(RAPL.glob("intel-rapl:?"))
                if (zone / "name").read_text().startswith("package")
            ]
        return []

    def _busy_seconds(self) -> float:
        return time.process_time()

    def _share_of_processors(self, busy: float) -> float:
        """Since the last reading, in which it was busy for this long."""
        return 1

    def _share_of_gpu(self, gpu: str) -> float:
        return 1


def installed_gpus() -> list[str]:
    """The UUIDs of those in sight, by index."""
    with suppress(*_NO_NVML):
        nvml, count, device = ctypes.CDLL(NVML), ctypes.c_uint(), ctypes.c_void_p()
        found = []
        for index in range(0 if nvml.nvmlInit_v2() or nvml.nvmlDeviceGetCount_v2(ctypes.byref(count)) else count.value):
            uuid = ctypes.create_string_buffer(96)
            if not nvml.nvmlDeviceGetHandleByIndex_v2(index, ctypes.byref(device)):
                nvml.nvmlDeviceGetUUID(device, uuid, len(uuid))
            found.append(uuid.value.decode())
        return found
    return []


def _gpu_joules(uuid: str) -> float | None:
    """Since the driver was loaded. Cards older than Volta keep no count, and nor does a MIG slice."""
    with suppress(*_NO_NVML):
        nvml, device, millijoules = ctypes.CDLL(NVML), ctypes.c_void_p(), ctypes.c_ulonglong()
        failed = (
            nvml.nvmlInit_v2()
            or nvml.nvmlDeviceGetHandleByUUID(uuid.encode(), ctypes.byref(device))
            or nvml.nvmlDeviceGetTotalEnergyConsumption(device, ctypes.byref(millijoules))
        )
        return None if failed else millijoules.value / 1e3
    return None


def named_gpus(variable: str) -> list[str]:
    """As for CUDA, the list ends at the first entry that names no device, such as -1."""
    entries = (entry.strip() for entry in variable.split(","))
    return list(takewhile(lambda entry: entry.isdigit() or entry.startswith(("GPU-", "MIG-")), entries))
