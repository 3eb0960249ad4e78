"""Keeps out other users of this machine, and other pages in the user's browser."""

import hmac
from collections.abc import Awaitable, Callable

from aiohttp import web

from halvard.dashboard import assets

NAMES = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": assets.policy("'self'", "'self'") + "; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def protect(app: web.Application, token: str) -> None:
    """The token starts every path. A cookie would not do: the browser sends it to every port of this machine."""

    @web.middleware
    async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Any port, for a tunnel's sake. It is the name that shows a site pointing its own DNS at this machine.
        host = request.headers.get("Host", "")
        if host.partition(":")[0] not in NAMES:
            raise web.HTTPForbidden(text=f"The dashboard answers only to {' and '.join(NAMES)}.")
        if not hmac.compare_digest(request.path[1:].partition("/")[0].encode(errors="replace"), token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that `halvard ui` printed. It changes at each start.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="Another page may not use the dashboard.")
        if request.method == "POST" and request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send application/json.")
        return await handler(request)

    async def mark(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)

    app.middlewares.append(admit)
    app.on_response_prepare.append(mark)
