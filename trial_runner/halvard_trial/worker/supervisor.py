"""The main thread: starts each assignment, sees it to its end, and exits when it is told to or forgotten."""

from __future__ import annotations

import math
import shutil
import threading
import time
from dataclasses import replace

from halvard_trial.protocol import Assignment, Point, Result
from halvard_trial.sources.base import Unreadable
from halvard_trial.worker import failures, function, snapshots
from halvard_trial.worker.command import CommandJob
from halvard_trial.worker.events import Events
from halvard_trial.worker.family import Family
from halvard_trial.worker.idleness import Idleness
from halvard_trial.worker.job import Job
from halvard_trial.worker.log import Log
from halvard_trial.worker.metering import RunMeter
from halvard_trial.worker.run import Run

GRACE_SECONDS = 5.0
IDLE_SECONDS = 600.0
FAREWELL_SECONDS = 1.0

_INTERRUPTED = Result("interrupted", message="the worker was shut down")


class Supervisor:
    def __init__(self, family: Family, log: Log, idleness: Idleness, slot: int, scratch: bool) -> None:
        self.run: Run | None = None
        self.is_leaving = False
        self._is_abandoned = False
        self._family = family
        self._log = log
        self._events = Events()
        self._assigning = threading.Lock()
        self._idleness = idleness
        self._slot = slot
        self._scratch = scratch
        self._host: function.Host | None = None
        self._has_run = False

    # For the HTTP threads and the signal handlers.

    def note_contact(self) -> None:
        self._idleness.note_contact()

    def assign(self, assignment: Assignment) -> bool:
        """False while another run is under way."""
        with self._assigning:
            if self.run and self.run.assignment.run == assignment.run:
                return True
            if self.run and self.run.result is None:
                return False
            self.run = Run(assignment)
        self._events.wake()
        return True

    def acknowledge(self, run: Run, sequence: int) -> None:
        if sequence > run.judged:
            run.acknowledge(sequence)
            self._events.wake()

    def stop(self, run_id: str) -> None:
        if (run := self.run) and run.assignment.run == run_id:
            run.is_stop_asked = True
            self._events.wake()

    def leave(self, at_once: bool = False) -> None:
        self._is_abandoned |= at_once
        self.is_leaving = True
        self._events.wake()

    # For the main thread.

    def serve(self) -> None:
        try:
            while run := self._next_run():
                with self._idleness.busy(self._slot):
                    self._carry_out(run)
                if self.is_leaving and not self._is_abandoned:
                    run.collected.wait(FAREWELL_SECONDS)
        finally:
            self._family.kill_all()

    def _next_run(self) -> Run | None:
        while True:
            if self.run and self.run.result is None:
                return self.run
            deadline = self._idleness.since() + IDLE_SECONDS
            if self.is_leaving or time.monotonic() >= deadline:
                return None
            self._events.wait(deadline)
            self._family.reap()
            if self._host and self._host.process.exit_code is not None:
                self._dismiss_host()

    def _carry_out(self, run: Run) -> None:
        started, meter = time.monotonic(), RunMeter(run.assignment)
        run.joules = meter.joules if run.assignment.reports_energy else None
        points: list[Point] = []
        try:
            job = self._start(run)
        except snapshots.NoCheckpoint as problem:
            result = problem.result
        except Unreadable as problem:
            result = failures.unreadable(str(problem))
        except Exception as problem:
            result = failures.raised(f"could not start: {problem}")
        else:
            points, result = job.close(self._see_out(run, job, started, meter))
            result = replace(result, used=job.used)
            if result.outcome == "finished":
                step = max(filter(None, [run.latest()[0], *(point.step for point in points)]), default=None)
                result = snapshots.keep(run.assignment, step) or result
        if self.is_leaving and result.reason == "Crashed":  # whatever signalled us may have reached the child first
            result = replace(_INTERRUPTED, used=result.used)
        self._has_run = True
        self._log.end()
        result = failures.unless_disk_full(replace(result, output=self._log.tail.text()), run.assignment.directory)
        if self._scratch:  # before the result is out, after which another slot may be given this trial
            shutil.rmtree(run.assignment.log_directory or run.assignment.directory, ignore_errors=True)
        joules, source = meter.close(), "+".join(sorted(meter.sources))
        run.add(points, replace(result, seconds=time.monotonic() - started, joules=joules, energy_source=source))

    def _start(self, run: Run) -> Job:
        assignment = run.assignment
        if self._host:
            self._host.process.drain()
            if assignment.fresh or self._host.process.exit_code is not None:
                self._dismiss_host()
        self._log.begin(assignment)
        snapshots.restore(assignment)
        setup = function.setup(assignment) if assignment.function else None
        if self._host and self._host.setup != setup:
            self._dismiss_host()
        if setup is None:
            return CommandJob(run, self._log, self._family, self._events, used=self._has_run)
        self._host = self._host or function.Host(setup, self._log, self._family, self._events)
        return function.FunctionJob(run, self._log, self._host)

    def _see_out(self, run: Run, job: Job, started: float, meter: RunMeter) -> Result | None:
        """Waits for the job to end. Returns the reason why we ended it, or None if it ended by itself."""
        deadline = started + (run.assignment.timeout or math.inf)
        while not job.advance():
            if ending := job.wish() or self._reason_to_end(run, deadline):
                job.ask_to_end(ending)
                deadline = time.monotonic() + (run.assignment.grace or GRACE_SECONDS)
                while not (job.advance() or self._is_abandoned or time.monotonic() >= deadline):
                    self._events.wait(deadline)
                return ending
            self._events.wait(min(deadline, job.deadline, meter.due))
            meter.keep_up()
        return None

    def _reason_to_end(self, run: Run, deadline: float) -> Result | None:
        if run.is_stop_asked:
            return Result("stopped")
        if self.is_leaving:
            return _INTERRUPTED
        if run.assignment.timeout and time.monotonic() >= deadline:
            return failures.timed_out(run.assignment.timeout)
        return None

    def _dismiss_host(self) -> None:
        if self._host:
            self._host.close()
        self._host = None
