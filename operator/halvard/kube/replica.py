"""One process of `halvard operator`: it answers probes, waits for its turn, and leads until SIGTERM."""

import asyncio
import contextlib
import functools
import logging
import secrets
import signal
import socket
from collections.abc import AsyncIterator

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from halvard.control.client import TERM
from halvard.kube import metrics
from halvard.kube.api import Api
from halvard.kube.lease import LEADER, Lease
from halvard.kube.operator import Operator
from halvard.kube.policy import Policy


def run(
    namespaces: list[str], port: int, key_secret: str, lease: str | None, identity: str | None, policy: Policy
) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    identity = identity or f"{socket.gethostname()}-{secrets.token_hex(4)}"
    with contextlib.suppress(asyncio.CancelledError, KeyboardInterrupt):
        asyncio.run(_run(namespaces, port, key_secret, lease, identity, policy))


async def _run(
    namespaces: list[str], port: int, key_secret: str, lease_name: str | None, identity: str, policy: Policy
) -> None:
    task = asyncio.current_task()
    assert task
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    async with contextlib.AsyncExitStack() as stack:
        operator = Operator(await _connect(stack), namespaces, policy)
        # On connections of its own, so that a renewal never queues behind the studies' calls.
        lease = Lease(await _connect(stack), lease_name, identity) if lease_name else None
        await stack.enter_async_context(_serving(operator, lease, port))
        if lease:
            stack.push_async_callback(lease.release)
            TERM.set(await lease.acquire())
            stack.callback(asyncio.create_task(lease.keep()).cancel)
        LEADER.set(1)
        stack.push_async_callback(operator.leave)
        await operator.run(key_secret)


async def _connect(stack: contextlib.AsyncExitStack) -> Api:
    api = await Api.connect()
    stack.push_async_callback(api.close)
    return api


@contextlib.asynccontextmanager
async def _serving(operator: Operator, lease: Lease | None, port: int) -> AsyncIterator[None]:
    async def healthy(_: web.Request) -> web.Response:
        return _verdict(not operator.stuck, "the studies have not been listed for too long")

    async def ready(_: web.Request) -> web.Response:
        return _verdict(operator.ready or bool(lease and lease.standing_by), "starting")

    for phase in metrics.STUDY_PHASES:
        metrics.STUDIES.labels(phase).set_function(functools.partial(operator.count, phase))
    app = web.Application()
    app.add_routes(
        [web.get("/healthz", healthy), web.get("/readyz", ready), web.get("/metrics", make_aiohttp_handler())]
    )
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, port=port).start()
        yield
    finally:
        await runner.cleanup()


def _verdict(good: bool, complaint: str) -> web.Response:
    return web.Response(text="ok\n") if good else web.Response(status=503, text=f"{complaint}\n")
