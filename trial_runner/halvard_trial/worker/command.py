"""Runs an unmodified program and reads its output, or the source that the study names."""

from __future__ import annotations

import math
import os
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from halvard_trial.hooks import within_reach
from halvard_trial.output import OutputReader
from halvard_trial.protocol import Point, Result
from halvard_trial.worker import failures, invocation
from halvard_trial.worker.events import Events
from halvard_trial.worker.family import Family
from halvard_trial.worker.log import Log
from halvard_trial.worker.process import Process
from halvard_trial.worker.run import Run

if TYPE_CHECKING:
    from halvard_trial.worker.feed import Feed


class CommandJob:
    deadline = math.inf

    def __init__(self, run: Run, log: Log, family: Family, events: Events, used: bool) -> None:
        assignment = run.assignment
        self.used = used
        self._run = run
        self._log = log
        self._reader = OutputReader(assignment)
        self._is_ending = False
        self._oom_kills = failures.oom_kills()
        env = within_reach(invocation.environment(assignment, assignment.start))
        command = invocation.arguments(assignment, env)
        _check_program(command[0], env, assignment.working_dir)
        self._feed = self._open_feed(env, events) if assignment.source else None
        try:
            self._process = Process(family, events, _line_buffered(command), env, assignment.working_dir)
        except Exception:
            if self._feed:
                self._feed.close()
            raise
        self._process.on_output = log.write if self._feed else self._log_and_read

    def advance(self) -> bool:
        code = self._process.exit_code
        if self._feed and code == 0 and not self._is_ending:
            self._feed.end()
            return self._feed.is_over
        return code is not None

    def wish(self) -> Result | None:
        if self._reader.has_overrun:
            return Result("finished")
        return failures.unreadable(self._reader.failure) if self._reader.failure else None

    def ask_to_end(self, ending: Result) -> None:
        self._process.drain()
        self._is_ending = True  # what it prints on its way out is from a half-done step
        self._process.terminate()

    def close(self, ending: Result | None) -> tuple[list[Point], Result]:
        self._process.close()
        if self._feed:
            self._feed.close()
        code = self._process.exit_code
        points = []
        result = ending or self.wish()
        if result is None and code:
            result = failures.exited(code, self._log.tail.text(), self._oom_kills)
        elif result is None:
            points = self._reader.finish()
            result = failures.unreadable(self._reader.failure) if self._reader.failure else Result("finished")
            self._warn()
        return points, replace(result, prints_per_step=self._reader.prints_per_step)

    def _open_feed(self, env: dict[str, str], events: Events) -> Feed | None:
        # Most workers need none of this, and from a zip each module is compiled anew at every start.
        from halvard_trial.sources.choice import open_source
        from halvard_trial.worker.feed import Feed

        source = open_source(self._run.assignment, env, since=math.inf)
        return Feed(source, events, self._read) if source else None

    def _log_and_read(self, data: bytes, stream: str) -> None:
        self._log.write(data, stream)
        self._read(data, stream)

    def _read(self, data: bytes, stream: str = "source") -> None:
        if not self._is_ending:
            self._run.add(self._reader.feed(data, stream, time.monotonic()))
            self._warn()

    def _warn(self) -> None:
        for warning in self._reader.take_warnings():
            self._log.warn(warning)


def _check_program(program: str, env: dict[str, str], working_dir: str | None) -> None:
    here = Path(working_dir or "").absolute()
    places = [here] if "/" in program else [here / folder for folder in os.get_exec_path(env)]
    if not here.is_dir() or any(shutil.which(place / program) for place in places):
        return
    if (here / program).is_file():
        remedy = "name its interpreter first in trial.command, or make it executable and give its path"
        raise failures.CannotStart(f"cannot run {program!r}; {remedy}")
    remedy = "give each argument its own entry in trial.command" if " " in program else "install it, or give its path"
    raise failures.CannotStart(f"the program {program!r} was not found; {remedy}")


def _line_buffered(command: list[str]) -> list[str]:
    """C's stdio holds back what it writes to a pipe.

    A terminal would cure that too, but on one Lightning's Rich bar shows each val_loss under the next epoch's number.
    """
    stdbuf = shutil.which("stdbuf") if sys.platform == "linux" else None
    return [stdbuf, "-oL", "--", *command] if stdbuf else command
