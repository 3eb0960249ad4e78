"""Events for Studies and their pods, from kopf.

Only its event handlers are used. The others would put annotations and finalizers on users' objects, and a finalizer
leaves a namespace stuck once the operator is gone.

kopf stops at an error in a stream, and then cancels every task that was made since it started. It also takes over
SIGTERM. In a thread with its own event loop it can do neither, and is simply started again.
"""

import asyncio
import contextlib
import contextvars
import itertools
import logging
import threading
import time
from collections.abc import Callable
from typing import Any, cast

import kopf

from halvard.api.base import GROUP, VERSION
from halvard.api.names import UID_LABEL
from halvard.kube.api import TIMEOUT, Body

Listener = Callable[[Body, bool], None]  # takes an object, and whether it was deleted

STREAM_TIME = 20  # seconds, after which the server ends a watch; so one that stays silent for longer is dead
PAUSE = 2

log = logging.getLogger(__name__)


def start(namespaces: list[str], on_study: Listener, on_pod: Listener) -> None:
    """The listeners are called on the running loop, in the caller's context."""
    for chatty in ("kopf.objects", "kopf.activities", "kopf._core.engines.activities"):
        logging.getLogger(chatty).setLevel(logging.WARNING)
    logging.getLogger("kopf._core.reactor.running").setLevel(logging.ERROR)  # it warns that it gets no signals
    registry = kopf.OperatorRegistry()
    kopf.on.login(registry=registry)(kopf.login_via_client)
    kopf.on.event(GROUP, VERSION, "studies", registry=registry, id="studies")(_relay(on_study))
    kopf.on.event("v1", "pods", registry=registry, id="pods")(_relay(on_pod))
    threading.Thread(target=_watch, args=(registry, namespaces), name="kopf", daemon=True).start()


def _relay(listener: Listener) -> Any:
    loop, context = asyncio.get_running_loop(), contextvars.copy_context()

    async def relay(event: Any, **_: Any) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed, and the process is about to end
            loop.call_soon_threadsafe(listener, event["object"], event["type"] == "DELETED", context=context)

    return relay


def _watch(registry: kopf.OperatorRegistry, namespaces: list[str]) -> None:
    while True:
        operator = kopf.operator(
            registry=registry,
            settings=_settings(),
            standalone=True,
            identity=cast(Any, "halvard"),  # kopf's own needs the user to be in /etc/passwd, and the host in DNS
            clusterwide=not namespaces,
            namespaces=namespaces,
        )
        try:
            asyncio.run(operator)
        except Exception as error:
            log.warning("The watches will be started again: %r", error)
        time.sleep(PAUSE)


def _settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.watching.label_selectors["v1", "pods"] = UID_LABEL
    settings.watching.chunk_size = 500
    settings.watching.server_timeout = STREAM_TIME
    settings.watching.inactivity_timeout = STREAM_TIME + 5
    settings.networking.request_timeout = TIMEOUT.total
    settings.networking.error_backoffs = itertools.repeat(PAUSE)
    settings.queueing.idle_timeout = 0.1
    settings.scanning.disabled = True  # it would need rights to CRDs and namespaces
    settings.posting.enabled = False
    return settings
