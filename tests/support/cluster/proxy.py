"""Stands between an operator and the test cluster's API server, and does what a test says."""

import asyncio
import base64
import contextlib
import json
import ssl
import threading
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import aiohttp
import yaml
from aiohttp import web

from tests.support.cluster.cluster import Cluster


@dataclass
class Call:
    request: web.Request
    body: bytes
    upstream: aiohttp.ClientSession
    status: int | None = None  # the real server's answer

    def to(self, method: str, plural: str) -> bool:
        return self.request.method == method and plural in self.request.path.split("/")

    def open(self) -> Any:
        headers = {key: value for key in ("Authorization", "Content-Type") if (value := self.request.headers.get(key))}
        return self.upstream.request(self.request.method, self.request.rel_url, data=self.body or None, headers=headers)


Fault = Callable[[Call], Awaitable[web.StreamResponse]]
Meddler = Callable[[Call], Fault | None]


async def forward(call: Call) -> web.Response:
    async with call.open() as reply:
        body, call.status = await reply.read(), reply.status
        return web.Response(status=reply.status, body=body, content_type=reply.content_type)


async def hang_up(call: Call) -> web.Response:
    if call.request.transport:
        call.request.transport.abort()
    return web.Response()


async def lose_reply(call: Call) -> web.Response:
    await forward(call)
    return await hang_up(call)


def refuse(status: int, reason: str, message: str = "said the proxy", **headers: str) -> Fault:
    async def fault(_: Call) -> web.Response:
        return web.json_response(_failure(status, reason, message), status=status, headers=headers)

    return fault


def hold(until: threading.Event) -> Fault:
    """The request arrives late, whether or not its sender still waits."""

    async def fault(call: Call) -> web.Response:
        while not until.is_set():
            await asyncio.sleep(0.05)
        return await forward(call)

    return fault


def _failure(status: int, reason: str, message: str) -> dict[str, Any]:
    return {"kind": "Status", "status": "Failure", "code": status, "reason": reason, "message": message}


class Proxy:
    def __init__(self, cluster: Cluster) -> None:
        self.meddle: Meddler = lambda _: None  # asked about every call but a watch or a followed log
        self.calls: list[Call] = []
        self.silent = False  # a watch that meets this stays open, and never says anything again
        self.watches: dict[web.StreamResponse, Call] = {}
        self._config = yaml.safe_load(cluster.kubeconfig.read_text())
        self._loop = asyncio.new_event_loop()

    @classmethod
    @contextlib.contextmanager
    def start(cls, cluster: Cluster) -> Iterator[Self]:
        proxy = cls(cluster)
        thread = threading.Thread(target=proxy._loop.run_forever, daemon=True)
        cluster.inside(thread.start)
        runner = proxy._do(proxy._listen())
        try:
            yield proxy
        finally:
            proxy._do(proxy._close(runner))
            proxy._loop.call_soon_threadsafe(proxy._loop.stop)
            thread.join()
            proxy._loop.close()

    def kubeconfig(self, namespace: str) -> str:
        context = self._config["contexts"][0]
        clusters = [{"name": context["context"]["cluster"], "cluster": {"server": self._url}}]
        contexts = [context | {"context": context["context"] | {"namespace": namespace}}]
        return yaml.safe_dump(self._config | {"clusters": clusters, "contexts": contexts})

    def reset_watches(self) -> None:
        for call in list(self.watches.values()):
            self._do(hang_up(call))

    def fail_watches(self) -> None:
        """As a server does that has lost its storage."""
        event = {"type": "ERROR", "object": _failure(500, "InternalError", "said the proxy")}
        for stream in list(self.watches):
            with contextlib.suppress(ConnectionError):
                self._do(stream.write(json.dumps(event).encode() + b"\n"))

    def _do(self, work: Any) -> Any:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self) -> web.BaseRunner:
        real = self._config["clusters"][0]["cluster"]
        trust = ssl.create_default_context(cadata=base64.b64decode(real["certificate-authority-data"]).decode())
        connector = aiohttp.TCPConnector(ssl=trust)
        self._upstream = aiohttp.ClientSession(real["server"], connector=connector, timeout=aiohttp.ClientTimeout())
        runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self._url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        return runner

    async def _close(self, runner: web.BaseRunner) -> None:
        await runner.cleanup()
        unanswered = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unanswered:
            task.cancel()
        await asyncio.gather(*unanswered, return_exceptions=True)
        await self._upstream.close()

    async def _handle(self, request: Any) -> web.StreamResponse:
        call = Call(request, await request.read(), self._upstream)
        try:
            if "watch" in request.query or "follow" in request.query:
                return await self._stream(call)
            self.calls.append(call)
            return await (self.meddle(call) or forward)(call)
        except aiohttp.ClientError:  # the real server is down
            return await hang_up(call)

    async def _stream(self, call: Call) -> web.StreamResponse:
        async with call.open() as reply:
            stream, dead = web.StreamResponse(status=reply.status), self.silent
            with contextlib.suppress(ConnectionError):
                await stream.prepare(call.request)
                self.watches[stream] = call
                async for chunk in reply.content.iter_any():
                    if not (dead := dead or self.silent):
                        await stream.write(chunk)
        while dead and call.request.transport:
            await asyncio.sleep(0.1)
        self.watches.pop(stream, None)
        return stream
