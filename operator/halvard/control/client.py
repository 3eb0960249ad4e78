"""The operator's side of the worker protocol."""

import asyncio
import dataclasses
import hashlib
import time
from contextvars import ContextVar
from typing import Any

import aiohttp

from halvard.api.cause import Cause
from halvard.control.ports import WorkerLostError
from halvard_trial import exposition
from halvard_trial.protocol import TERM_HEADER, Assignment, Update

PATIENCE = 60  # seconds without an answer before a worker is given up
ANSWER_TIME = 10

TERM: ContextVar[int | None] = ContextVar("term", default=None)  # set by an operator that has been elected


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class WorkerClient:
    held: Cause | None = None

    def __init__(self, name: str, url: str, token: str) -> None:
        self.name = name
        fence = {TERM_HEADER: str(term)} if (term := TERM.get()) else {}
        self._session = aiohttp.ClientSession(url, headers={"Authorization": f"Bearer {token}", **fence})
        self._loss: asyncio.Future[WorkerLostError] = asyncio.get_running_loop().create_future()

    async def start(self, assignment: Assignment) -> None:
        await self._call("POST", "/run", json=dataclasses.asdict(assignment))

    async def poll(self, after: int, wait: float) -> Update:
        return exposition.decode(await self._call("GET", "/metrics", wait, params={"after": after, "wait": wait}))

    async def stop(self, run: str) -> None:
        await self._call("POST", "/stop", params={"run": run})

    def lose(self, error: WorkerLostError) -> None:
        """Makes the calls under way, and all later ones, raise this."""
        if not self._loss.done():
            self._loss.set_result(error)

    async def close(self) -> None:
        self.lose(WorkerLostError(Cause("WorkerClosed", f"{self.name} was shut down.")))
        await self._session.close()

    async def _call(self, method: str, path: str, wait: float = 0, **options: Any) -> str:
        if self._loss.done():
            raise self._loss.result()
        call = asyncio.ensure_future(self._insist(method, path, wait, options))
        try:
            outcomes: list[asyncio.Future[Any]] = [call, self._loss]
            await asyncio.wait(outcomes, return_when=asyncio.FIRST_COMPLETED)
            if call.done():
                return call.result()
            raise self._loss.result()
        finally:
            call.cancel()

    async def _insist(self, method: str, path: str, wait: float, options: dict[str, Any]) -> str:
        patience, pause, then = wait + PATIENCE, 0.01, time.monotonic()
        timeout = aiohttp.ClientTimeout(total=wait + ANSWER_TIME)
        while True:
            try:
                async with self._session.request(
                    method, path, timeout=timeout, allow_redirects=False, **options
                ) as reply:
                    text = await reply.text()
            except (aiohttp.ClientError, TimeoutError) as error:
                # Whatever a try took beyond its limit, this process was frozen, which is not the worker's silence.
                now = time.monotonic()
                patience, then = patience - min(now - then, wait + ANSWER_TIME + pause), now
                if patience < 0:
                    message = f"{self.name} has not answered for {PATIENCE} s: {str(error) or 'timed out'}."
                    raise WorkerLostError(Cause("WorkerUnreachable", message)) from error
                await asyncio.sleep(pause)
                pause = min(1.3 * pause, 1)
            else:
                if reply.status == 412:  # another leads, so this process is about to end, and must not act on it
                    await asyncio.sleep(ANSWER_TIME)
                if reply.status >= 300:
                    raise WorkerLostError(Cause("WorkerRefused", f"{self.name} answered {reply.status}: {text[:200]}"))
                return text
