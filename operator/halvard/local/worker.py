"""A worker in a process on this machine.

It ends when its standard input closes, so it outlives the runner in no case, `kill -9` included.
"""

import asyncio
import contextlib
import os
import secrets
import signal
import sys
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import Any, Self

from halvard.api.cause import Cause
from halvard.control.client import WorkerClient, token_hash
from halvard.control.ports import CannotRunError, WorkerLostError
from halvard_trial.protocol import TOKEN_HASH_VARIABLE, Assignment, Update
from halvard_trial.worker.failures import DISK_FULL

# -P keeps the project's own modules from shadowing the worker's.
COMMAND = (sys.executable, "-P", "-m", "halvard_trial", "--attached", "--host", "127.0.0.1", "--port", "0")
SECONDS_TO_END = 30
KEPT_OUTPUT_BYTES = 2000


class _Process(asyncio.SubprocessProtocol):
    transport: asyncio.SubprocessTransport

    def __init__(self) -> None:
        loop = asyncio.get_running_loop()
        self.port: asyncio.Future[int] = loop.create_future()
        self.exited: asyncio.Future[None] = loop.create_future()
        self._output = b""

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._output = (self._output + data)[-KEPT_OUTPUT_BYTES:]
        ports = (int(line) for line in self._output.split(b"\n")[:-1] if line.isdigit())
        if not self.port.done() and (port := next(ports, None)):
            self.port.set_result(port)

    def process_exited(self) -> None:
        self.exited.set_result(None)

    def last_words(self) -> str:
        return self._output.decode(errors="replace").strip()

    async def settle(self) -> None:
        """Returns once it listens, or has exited."""
        outcomes: list[asyncio.Future[Any]] = [self.port, self.exited]
        await asyncio.wait(outcomes, return_when=asyncio.FIRST_COMPLETED)

    async def end(self) -> None:
        if self.transport.is_closing():
            return
        if stdin := self.transport.get_pipe_transport(0):
            stdin.close()
        try:
            await asyncio.wait([self.exited], timeout=SECONDS_TO_END)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.transport.get_pid(), signal.SIGKILL)
            await asyncio.wait([self.exited])
            self.transport.close()


class LocalWorker(WorkerClient):
    def __init__(self, process: _Process, token: str) -> None:
        super().__init__(f"pid-{process.transport.get_pid()}", f"http://127.0.0.1:{process.port.result()}", token)
        self._process, self._runs_commands = process, False
        self.exited = process.exited
        self.exited.add_done_callback(lambda _: self._on_exit())

    @classmethod
    async def launch(cls, folder: Path, environment: dict[str, str]) -> Self:
        token = secrets.token_urlsafe()
        process = await _spawn(folder, environment | {TOKEN_HASH_VARIABLE: token_hash(token)})
        try:
            await process.settle()
        except asyncio.CancelledError:
            await process.end()
            raise
        if not process.port.done():
            await process.end()
            raise CannotRunError(Cause("StartError", f"The worker ended as it started: {process.last_words()}"))
        return cls(process, token)

    async def start(self, assignment: Assignment) -> None:
        self._runs_commands = bool(assignment.command)
        await super().start(assignment)

    async def poll(self, after: int, wait: float) -> Update:
        update = await super().poll(after, wait)
        if update.result and update.result.reason == DISK_FULL:
            raise OSError(f"A trial had to stop, because {update.result.message}.")  # as would every rerun
        if update.result and self._runs_commands:
            # Unlike a pod, this worker passes nothing on from one command to the next, so a retry would gain nothing.
            return replace(update, result=replace(update.result, used=False))
        return update

    async def close(self) -> None:
        try:
            await super().close()
        finally:
            await self._process.end()

    def terminate(self) -> None:
        """Closing its input would not end it while a fork of this process holds that pipe too."""
        with contextlib.suppress(ProcessLookupError):
            if not self.exited.done():
                os.kill(self._process.transport.get_pid(), signal.SIGTERM)

    def _on_exit(self) -> None:
        code = self._process.transport.get_returncode() or 0
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        self.lose(WorkerLostError(Cause("WorkerLost", f"The worker {self.name} {how}.")))


async def _spawn(folder: Path, environment: dict[str, str]) -> _Process:
    try:
        transport, process = await asyncio.get_running_loop().subprocess_exec(
            _Process,
            *COMMAND,
            stdin=PIPE,
            stdout=PIPE,
            stderr=STDOUT,
            cwd=folder,
            env=environment,
            start_new_session=True,  # Ctrl-C reaches only the runner, which then stops the trials in order
        )
    except (OSError, ValueError) as error:
        raise CannotRunError(Cause("StartError", f"The worker cannot start: {error}")) from error
    process.transport = transport
    return process
