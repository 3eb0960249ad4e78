"""Shares this machine's GPUs between workers, as a cluster's device plugin would."""

import asyncio
import subprocess
from collections.abc import Mapping

from halvard.api.spec import StudySpec
from halvard_trial.energy import VISIBLE, named_gpus

QUERY = ("nvidia-smi", "--query-gpu=index,memory.used", "--format=csv,noheader,nounits")
SECONDS_TO_ANSWER = 20  # a driver that is not yet loaded takes several


class Gpus:
    """A study that asks for GPUs runs no more trials than they hold. One that does not is only spread over them."""

    def __init__(self, spec: StudySpec, environment: Mapping[str, str]) -> None:
        assert spec.trial
        self._wanted, self._parallelism = spec.trial.gpus, spec.parallelism
        self._devices = named_gpus(environment[VISIBLE]) if VISIBLE in environment else _installed(environment)
        # nvidia-smi counts in this order, and CUDA otherwise in its own.
        self._order = {} if VISIBLE in environment else {"CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
        size = max(1, min(self._wanted, len(self._devices)))
        shares = (self._devices[end - size : end] for end in range(size, len(self._devices) + 1, size))
        self._users = dict.fromkeys(map(",".join, shares), 0)
        room = len(self._users) * spec.trial.per_worker if self._wanted else 0
        self.trials_at_once = min(spec.parallelism, room or spec.parallelism)
        self._vacancies = asyncio.Semaphore(self.trials_at_once)

    async def take(self) -> dict[str, str]:
        """The variables that give a worker the least used share. Waits while all are full."""
        if not self._users:
            return {}
        await self._vacancies.acquire()
        share = min(self._users, key=self._users.__getitem__)
        self._users[share] += 1
        return {VISIBLE: share, **self._order}

    def give_back(self, taken: Mapping[str, str]) -> None:
        if taken:
            self._users[taken[VISIBLE]] -= 1
            self._vacancies.release()

    def shortfalls(self) -> list[str]:
        """How the study gets less here than it asks for."""
        count, found = len(self._devices), []
        if self._wanted > count:
            found.append(
                f"spec.trial.gpus is {self._wanted}, but trials get what is available here: {count or 'none'}."
            )
        if self.trials_at_once < self._parallelism:
            found.append(
                f"spec.parallelism is {self._parallelism}, but the GPUs here have room for {self.trials_at_once}. "
                "To let more trials share a GPU, raise spec.trial.perWorker."
            )
        return found


def _installed(environment: Mapping[str, str]) -> list[str]:
    """Those with the least memory in use come first, since others may be using this machine."""
    try:
        answer = subprocess.check_output(
            QUERY, env=environment, stderr=subprocess.DEVNULL, text=True, timeout=SECONDS_TO_ANSWER
        )
    except (OSError, subprocess.SubprocessError):
        return []
    rows = (line.partition(", ") for line in answer.splitlines())
    used = {index: int(memory) if memory.isdigit() else 0 for index, _, memory in rows if index.isdigit()}
    return sorted(used, key=used.__getitem__)
