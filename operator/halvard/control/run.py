"""Follows one run on one worker, from its first point to what its end means for the trial."""

import asyncio
import contextlib
import math
import time

from halvard.api.cause import Cause
from halvard.control import energy
from halvard.control.assignment import run_id
from halvard.control.ledger import Entry
from halvard.control.ports import Worker, WorkerLostError
from halvard.search import Search
from halvard.search.record import Record
from halvard_trial.protocol import ESTIMATE, TRAINING_JOULES, Point, Result

POLL_SECONDS = 20
MOST_FRUITLESS_LOSSES = 10  # beyond this, it is the trial that takes its workers down
# What people and the cluster's controllers do to a pod, whatever runs in it.
BLAMELESS = {
    "PodDeleted",
    "EvictionByEvictionAPI",
    "PreemptionByScheduler",
    "DeletionByTaintManager",
    "DeletionByPodGC",
    "Preempting",
    "Terminated",
    "NodeShutdown",
}


class Run:
    def __init__(self, search: Search, trial: Record, worker: Worker) -> None:
        self.trial, self.worker = trial, worker
        self._search, self._id = search, run_id(trial)
        self._recall: Cause | None = None
        self._seconds: float = 0  # for which it has been heard to run
        # What its model had cost before this run. One that starts from nothing each time has cost nothing.
        self._earlier_joules = 0 if search.spec.instances or search.spec.promotion == "restart" else trial.joules
        self.setback: Cause | None = None  # a fault of the machine that a new worker will not cure, such as a full disk

    def recall(self, cause: Cause, tasks: asyncio.TaskGroup) -> None:
        """Stops it, to be run again if the study goes on."""
        if not self._recall:
            self._recall = cause
            tasks.create_task(self._stop())

    async def follow(self, entry: Entry) -> Result:
        heard, unheeded, heard_at = 0, list[Point](), time.monotonic()
        while True:
            if self.trial.verdict or self._recall:
                await self.worker.stop(self._id)  # before the poll, which would tell it to go on
            update = await self.worker.poll(heard, POLL_SECONDS)
            if update.run != self._id:
                raise WorkerLostError(Cause("WorkerRestarted", f"{self.worker.name} has forgotten its trial."))
            before, heard_at = heard_at, time.monotonic()
            self._seconds += 0 if entry.held or self.worker.held else heard_at - before
            if (entry.worker, entry.held) != (self.worker.name, self.worker.held):
                entry.worker, entry.held = self.worker.name, self.worker.held
                self._search.history.changed.add(self.trial.number)
            for point in update.points:
                heard = point.sequence
                if self.trial.verdict:
                    unheeded.append(point)
                else:
                    self._hear(point, entry)
            if update.result:
                # A program may outrun its verdict, and then its result is a full one.
                for point in unheeded if update.result.outcome == "finished" else []:
                    self._hear(point, entry)
                return update.result

    def conclude(self, result: Result, entry: Entry) -> None:
        search, trial = self._search, self.trial
        entry.output = result.output or None
        search.charge(trial.number, result.seconds)
        joules = result.joules if result.energy_source else result.seconds * energy.watts(search.spec)
        search.history.charge_energy(trial, joules, result.energy_source or ESTIMATE)
        if result.outcome == "finished" and self._is_judged_on_energy:
            search.report(trial.number, None, {TRAINING_JOULES: self._earlier_joules + joules})
        if result.outcome == "finished" or trial.verdict:
            search.finish(trial.number, unprompted=result.outcome == "finished")
        elif result.outgrew_disk and self._is_hopeless(entry, counts=True):
            why = f"What it saves did not fit in {entry.fruitless_losses} tries: {result.message}."
            search.fail(trial.number, why, result.reason)
        elif result.outcome == "interrupted":
            self.setback = (
                Cause(result.reason, f"A trial had to stop, because {result.message}.") if result.reason else None
            )
            search.repeat(trial.number, self.setback or Cause("Interrupted", f"{self.worker.name} was shut down."))
        elif result.outcome == "stopped" or self._recall:
            self._put_aside()
        elif result.used and not trial.rerun:
            message = f"It failed after other trials in the same process, so it gets a fresh one: {result.message}"
            search.repeat(trial.number, Cause("Retrying", message))
        else:
            search.fail(trial.number, result.message, result.reason)
        if trial.phase == "Failed" and trial.cause and result.output:
            trial.cause = Cause(trial.cause.reason, f"{trial.cause.message}\nLast output:\n{result.output}")

    def abandon(self, loss: WorkerLostError, entry: Entry, used: bool) -> None:
        search, trial = self._search, self.trial
        if self._seconds:
            search.history.charge_energy(trial, self._seconds * energy.watts(search.spec), ESTIMATE)
        is_hopeless = self._is_hopeless(entry, counts=loss.cause.reason not in BLAMELESS)
        if trial.verdict:
            search.finish(trial.number)
        elif loss.blame_trial and not (used and not trial.rerun):
            search.fail(trial.number, loss.cause.message, loss.cause.reason)
        elif is_hopeless:
            why = f"It lost its worker {entry.fruitless_losses} times with no progress. {loss.cause.message}"
            search.fail(trial.number, why, loss.cause.reason)
        else:
            search.repeat(trial.number, loss.cause)

    def _is_hopeless(self, entry: Entry, counts: bool) -> bool:
        """Notes a run that was lost, and says whether too many have been with no progress."""
        reached = self.trial.resource or 0
        entry.fruitless_losses = 0 if reached > entry.furthest else entry.fruitless_losses + counts
        entry.furthest = max(entry.furthest, reached)
        return entry.fruitless_losses >= MOST_FRUITLESS_LOSSES

    @property
    def _is_judged_on_energy(self) -> bool:
        return TRAINING_JOULES in self._search.history.goals.names

    def _with_energy(self, metrics: dict[str, float]) -> dict[str, float]:
        """A worker gives the energy of this run alone, and a workload gives none."""
        if not self._is_judged_on_energy:
            return metrics
        if next(name for name in self._search.history.goals.names if name != TRAINING_JOULES) not in metrics:
            return {name: value for name, value in metrics.items() if name != TRAINING_JOULES}
        joules = metrics.get(TRAINING_JOULES, self._seconds * energy.watts(self._search.spec))
        return metrics | {TRAINING_JOULES: self._earlier_joules + joules}

    def _hear(self, point: Point, entry: Entry) -> None:
        if point.settled:
            self._search.report(self.trial.number, point.step, self._with_energy(point.metrics))
        else:
            entry.glimpse = {name: value for name, value in point.metrics.items() if math.isfinite(value)}
            self._search.history.changed.add(self.trial.number)

    def _put_aside(self) -> None:
        if halted := self._search.halted:
            self._search.prune(self.trial.number, halted)
        else:
            # With no recall, it was an earlier operator that stopped it; the rerun is judged afresh.
            self._search.repeat(self.trial.number, self._recall or Cause("Interrupted", "The operator restarted."))

    async def _stop(self) -> None:
        with contextlib.suppress(WorkerLostError):  # `follow` hears of it too
            await self.worker.stop(self._id)
