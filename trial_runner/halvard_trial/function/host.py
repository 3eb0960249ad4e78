"""The child process: calls the user's function once for each assignment that the worker sends."""

from __future__ import annotations

import importlib
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from halvard_trial.function.channel import Channel
from halvard_trial.function.trial import Trial, TrialStopped, as_number
from halvard_trial.protocol import Assignment


class _Unloadable(Exception):
    pass


def serve(incoming: int, outgoing: int) -> None:
    channel = Channel(incoming, outgoing)
    os.set_inheritable(incoming, False)
    os.set_inheritable(outgoing, False)
    home = Path.cwd()
    sys.path.insert(0, str(home))
    with suppress(EOFError):
        while True:
            message = channel.receive()
            if message["kind"] == "run":  # else a stop that came too late
                os.chdir(home)
                _run(Assignment(**message["assignment"]), channel)


def _run(assignment: Assignment, channel: Channel) -> None:
    process = os.getpid()
    sys.argv = [str(assignment.function)]  # so that a call of argparse finds no arguments of ours
    trial = Trial(assignment, channel)
    metrics, error = {}, None
    try:
        metrics = _returned_metrics(_load(str(assignment.function))(trial), assignment.objectives[0])
    except TrialStopped:
        pass
    except SystemExit as request:
        error = None if request.code in (None, 0) else f"the function called sys.exit({request.code!r})"
    except _Unloadable as problem:
        error = str(problem)
    except BaseException as problem:
        traceback.print_exception(type(problem), problem, problem.__traceback__ and problem.__traceback__.tb_next)
        error = _describe(problem)
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):  # the function may have closed or replaced it
            stream.flush()
    if os.getpid() != process:  # a fork that ran off the end of the function
        os._exit(1 if error else 0)
    trial._close(ended_well=error is None)
    channel.send("done", metrics=metrics, error=error, findings=trial.findings if assignment.task else "")


def _load(reference: str) -> Callable[[Trial], object]:
    module_name, _, path = reference.partition(":")
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as missing:
        traceback.print_exc()
        if f"{module_name}.".startswith(f"{missing.name}."):
            remedy = f"put it in the working directory, {Path.cwd()}, or set trial.workingDir"
        else:
            remedy = f"install it for {sys.executable}"
        raise _Unloadable(f"cannot import {reference}: {missing}; {remedy}") from None
    function: object = module
    for name in path.split("."):
        function = getattr(function, name, None)
    if not callable(function):
        raise _Unloadable(f"{module!r} has no function {path!r}; write trial.function as module:function")
    return function


def _returned_metrics(returned: object, objective: str) -> dict[str, float]:
    entries = returned if isinstance(returned, Mapping) else {objective: returned}
    numbers = {str(name): as_number(value) for name, value in entries.items()}
    return {name: float(number) for name, number in numbers.items() if number is not None}


def _describe(problem: BaseException) -> str:
    return "".join(traceback.format_exception_only(type(problem), problem)).strip()
