"""The study that `halvard fit` and the estimators run: a task, within a time that has already begun."""

import functools
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from halvard.api.base import API_VERSION
from halvard.api.study import Study, StudyStatus
from halvard.api.tasks import NETWORKS
from halvard.api.validation import parse_study
from halvard.local.folder import LocalError
from halvard.local.gpus import Gpus
from halvard_tasks import extras
from halvard_trial import threads

USUAL_SECONDS = 30
SECONDS_TO_LEAVE = 0.4  # for the workers to end, and for what is done with the model
WORKER_BYTES = 300 << 20  # before it has any data
BYTES_PER_BYTE = {".csv": 3, ".tsv": 3, ".txt": 3}  # what a worker holds, for each byte of a file
BYTES_PER_PACKED_BYTE = 10
NETWORK_WORKER_BYTES = 1 << 30
CORES_PER_NETWORK = 4
NETWORKS_PER_GPU = 2
MANY = 64  # more trials than one machine's GPUs have room for


@dataclass(frozen=True)
class Fit:
    task: str
    settings: dict[str, Any]  # as in a manifest, with absolute paths
    output: Path
    began: float  # by time.monotonic()
    seconds: float | None = None
    trials: int | None = None
    jobs: int | None = None
    seed: int = 0
    limits: Mapping[str, float] = field(default_factory=dict)

    @property
    def budget(self) -> float | None:
        return USUAL_SECONDS if self.seconds is None and self.trials is None else self.seconds

    def study(self) -> Study:
        """Its duration is what is left now, so ask for it last of all. Raises InvalidStudyError."""
        left = self.budget and self.began + self.budget - SECONDS_TO_LEAVE - time.monotonic()
        spec = {
            "task": {self.task: self.settings, "output": str(self.output)},
            "budget": {"duration": None if left is None else f"{max(left, 0.1):.1f}s", "trials": self.trials},
            "parallelism": self.jobs or min(self._workers(), self.trials or threads.cores()),
            "search": {"seed": self.seed},
            "constraints": [{"metric": metric, "max": most} for metric, most in self.limits.items()] or None,
        }
        return _parsed(spec)

    def _workers(self) -> int:
        """One for each core, as long as they leave a third of the memory."""
        if self.task in NETWORKS:
            return _network_workers()
        files = [Path(table["data"]) for table in [self.settings, *(self.settings.get("related") or [])]]
        held = sum(
            file.stat().st_size * BYTES_PER_BYTE.get(file.suffix.lower(), BYTES_PER_PACKED_BYTE) for file in files
        )
        return max(1, min(threads.cores(), 2 * memory() // 3 // (WORKER_BYTES + held)))


def require_libraries(error: type[Exception] = LocalError, task: str = "tabular") -> None:
    extras.require("torch" if task in NETWORKS else "tabular", error)


@functools.cache
def _network_workers() -> int:
    """A few for each GPU. Without one, a network learns more in its time from several cores than from one."""
    trial = {"gpus": 1, "perWorker": NETWORKS_PER_GPU}
    spec = {"task": {"image": {"data": "any"}}, "budget": {"trials": 1}, "parallelism": MANY, "trial": trial}
    room = Gpus(_parsed(spec).spec, os.environ).trials_at_once
    wanted = room if room < MANY else max(2, threads.cores() // CORES_PER_NETWORK)
    return max(1, min(wanted, threads.cores(), 2 * memory() // 3 // NETWORK_WORKER_BYTES))


def _parsed(spec: dict[str, Any]) -> Study:
    return parse_study({"apiVersion": API_VERSION, "kind": "Study", "metadata": {"name": "fit"}, "spec": spec})


def failure(status: StudyStatus) -> tuple[str, str]:
    """Why the study has no result: a reason and a message."""
    failed = (condition for condition in status.conditions if (condition.type, condition.status) == ("Failed", "True"))
    return next(
        ((condition.reason, condition.message) for condition in failed), ("", "The search ended without a model.")
    )


def memory() -> int:
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for name in ("memory.max", "memory/memory.limit_in_bytes"):  # a container's, under cgroup v2 and v1
        with suppress(OSError, ValueError):
            total = min(total, int(Path("/sys/fs/cgroup", name).read_text()))
    return total
