"""Matches the workers that an earlier loop left to the stored trials that they run."""

import asyncio

from halvard.api.trial import Trial
from halvard.control.assignment import stored_run_id
from halvard.control.ports import Worker, WorkerLostError


async def adopt(workers: list[Worker], trials: list[Trial]) -> dict[int, Worker]:
    """The workers that hold an unfinished trial's run, by its number. Those trials are marked as Running."""
    unfinished = {stored_run_id(trial): trial for trial in trials if trial.status.phase in ("Pending", "Running")}
    adopted = {}
    for worker, run in zip(workers, await asyncio.gather(*map(_run_held_by, workers)), strict=True):
        if run and (trial := unfinished.pop(run, None)):
            trial.status.phase, trial.status.worker = "Running", worker.name
            adopted[trial.spec.number] = worker
    return adopted


async def _run_held_by(worker: Worker) -> str | None:
    try:
        return (await worker.poll(0, 0)).run
    except WorkerLostError:
        return None
