"""Runs a function in a child process that is kept from trial to trial."""

from __future__ import annotations

import math
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import halvard_trial
from halvard_trial.function.channel import REPORTS_AHEAD, Channel, Message
from halvard_trial.function.checkpoints import Checkpoints
from halvard_trial.protocol import Assignment, Point, Result
from halvard_trial.worker import failures, invocation
from halvard_trial.worker.events import Events
from halvard_trial.worker.family import Family
from halvard_trial.worker.log import Log
from halvard_trial.worker.process import Process
from halvard_trial.worker.run import Run

VERDICT_SECONDS = 30.0

# Our modules are imported with the user's folders out of the way. Then the user's come first, and ours last.
_BOOTSTRAP = """
import os, sys
ours, incoming, outgoing = sys.argv[1:]
theirs = [entry for entry in sys.path if entry]
library = os.path.dirname(os.__file__)
sys.path[:] = [library, library + "/lib-dynload", ours, *theirs]
from halvard_trial.function.host import serve
sys.path[:] = [*theirs, ours]
serve(int(incoming), int(outgoing))
"""

Setup = tuple[str | None, str | None, dict[str, str]]


def setup(assignment: Assignment) -> Setup:
    """The function, working directory and environment: what a host cannot change once it has started."""
    saved = Checkpoints(assignment).latest() if assignment.env else None
    return assignment.function, assignment.working_dir, invocation.environment(assignment, saved.step if saved else 0)


class Host:
    """The worker's end of the child process."""

    def __init__(self, setup: Setup, log: Log, family: Family, events: Events) -> None:
        _, working_dir, env = self.setup = setup
        self.runs = 0
        self.on_messages: Callable[[list[Message]], None] = lambda messages: None
        self._events = events
        self._is_closed = False
        (incoming, their_outgoing), (their_incoming, outgoing) = os.pipe(), os.pipe()
        theirs = (their_incoming, their_outgoing)
        self._channel = Channel(incoming, outgoing)
        ours = Path(halvard_trial.__file__).absolute().parent.parent
        command = [sys.executable, "-c", _BOOTSTRAP, str(ours), *map(str, theirs)]
        try:
            self.process = Process(family, events, command, env, working_dir, theirs)
        except BaseException:
            self._channel.close()
            raise
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        self.process.on_output = log.write
        events.watch(incoming, self._listen)

    def send(self, kind: str, **fields: object) -> None:
        with suppress(BrokenPipeError):  # its exit code will say what happened
            self._channel.send(kind, **fields)

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self.process.close()
            while self._listen():
                pass
            self._events.forget(self._channel.incoming)
            self._channel.close()

    def _listen(self) -> bool:
        try:
            messages = self._channel.arrived()
        except EOFError:
            self._events.forget(self._channel.incoming)
            return False
        self.on_messages(messages)
        return bool(messages)


class FunctionJob:
    def __init__(self, run: Run, log: Log, host: Host) -> None:
        self.used = host.runs > 0
        self.deadline = math.inf  # finite while the function waits for a verdict
        self._run = run
        self._log = log
        self._host = host
        self._sequence = 0
        self._done: Message | None = None
        self._oom_kills = failures.oom_kills()
        host.runs += 1
        host.on_messages = self._receive
        host.send("run", assignment=vars(run.assignment))

    def advance(self) -> bool:
        if self.deadline < math.inf:
            # Read in this order: the operator asks to stop before it polls past the point.
            has_verdict = self._run.judged >= self._sequence or time.monotonic() >= self.deadline
            if has_verdict and not self._run.is_stop_asked:
                self.deadline = math.inf
                self._host.send("go")
        return self._done is not None or self._host.process.exit_code is not None

    def wish(self) -> Result | None:
        return None

    def ask_to_end(self, ending: Result) -> None:
        self.deadline = math.inf
        self._host.send("stop")
        if ending.outcome != "stopped":
            self._host.process.terminate()

    def close(self, ending: Result | None) -> tuple[list[Point], Result]:
        if self._done is None or self._done["error"] or (ending and ending.outcome != "stopped"):
            self._host.close()
        else:
            self._host.process.drain()
        returned = [self._point(None, self._done["metrics"])] if self._done and self._done["metrics"] else []
        return returned, ending or self._own_result()

    def _own_result(self) -> Result:
        if self._done:
            error, findings = self._done["error"], self._done["findings"]
            return failures.raised(error) if error else Result("finished", findings=findings)
        code = self._host.process.exit_code
        return failures.exited(code, self._log.tail.text(), self._oom_kills) if code else Result("finished")

    def _receive(self, messages: list[Message]) -> None:
        points = []
        for message in messages:
            if message["kind"] == "done":
                self._done = message
            else:
                points.append(self._point(message["step"], message["metrics"]))
                if message["waits"]:
                    is_away = self._sequence - self._run.judged > REPORTS_AHEAD  # it has let one wait run out
                    self.deadline = time.monotonic() + (0 if is_away else VERDICT_SECONDS)
        self._run.add(points)

    def _point(self, step: int | float | None, metrics: dict[str, float]) -> Point:
        self._sequence += 1
        return Point(self._sequence, step, metrics)
