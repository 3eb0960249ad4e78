"""Serves the page on loopback."""

import asyncio
import os
import secrets
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from aiohttp import web

from halvard.dashboard import assets, guard
from halvard.dashboard.actions import act
from halvard.dashboard.catalog import Catalog
from halvard.dashboard.parts import as_json, part
from halvard.studies import StudyError

ADDRESS = "127.0.0.1"
MOST_BODY_BYTES = 256 * 1024

T = TypeVar("T")


def application(catalog: Catalog, token: str) -> web.Application:
    modules = assets.modules()
    paths = modules | {"style.css": assets.STATIC / "style.css", "plotly.min.js": assets.plotly_script()}
    files = {name: path.read_bytes() for name, path in paths.items()}  # a thread for each would wait behind the work
    html = assets.page(
        '<link rel="stylesheet" href="style.css"><script id="plotly" async src="plotly.min.js"></script>'
        + "".join(f'<link rel="modulepreload" href="{name}">' for name in modules)
        + '<script type="module" src="main.js"></script>'
    )

    async def index(_: web.Request) -> web.Response:
        return web.Response(text=html, content_type="text/html")

    async def file(request: web.Request) -> web.Response:
        if (name := request.match_info["name"]) not in files:
            raise web.HTTPNotFound
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        return web.Response(body=files[name], content_type=kind, charset="utf-8")

    async def read(request: web.Request) -> web.Response:
        query = {field: request.query.getall(field) for field in request.query}
        return await _answer(lambda: part(catalog, request.match_info["name"], query))

    async def write(request: web.Request) -> web.Response:
        body = await request.read()
        return await _answer(lambda: as_json(act(catalog, request.match_info["name"], body)))

    app = web.Application(client_max_size=MOST_BODY_BYTES)
    guard.protect(app, token)
    app.router.add_get("/{token}/", index)
    app.router.add_get("/{token}/api/{name}", read)
    app.router.add_post("/{token}/api/{name}", write)
    app.router.add_get("/{token}/{name:.+}", file)
    return app


def serve(catalog: Catalog, port: int, announce: Callable[[str], None]) -> None:
    """Until it is interrupted. Port 0 is any free one."""
    token = secrets.token_urlsafe(24)
    app = application(catalog, token)
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise StudyError(f"Cannot listen on port {port}: {reason}. Give another --port, or leave it out.") from error
    announce(f"http://{ADDRESS}:{listener.getsockname()[1]}/{token}/")
    if len(catalog.names) == 1:  # a head start on the first view, which will meet any error again
        _in_background(lambda: part(catalog, "figure", {"study": catalog.names}))
    web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=0.5)


async def _answer(work: Callable[[], bytes]) -> web.Response:
    try:
        return web.Response(body=await asyncio.wrap_future(_in_background(work)), content_type="application/json")
    except StudyError as error:
        raise web.HTTPBadRequest(text=str(error)) from error


def _in_background(work: Callable[[], T]) -> Future[T]:
    """Not in a pool, where slow explanations could take every thread, and would hold up Ctrl-C."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome
