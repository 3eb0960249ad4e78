"""The operator: kopf watches Studies and their pods, and each Study gets an Attendant.

Only kopf's event handlers are used. The others would put annotations and finalizers on users' objects, and a finalizer
leaves a namespace stuck once the operator is gone. kopf misses deletions while its watch is down, so the Studies are
also listed at intervals.
"""

import asyncio
import functools
import logging
import time
from typing import Any, cast

import kopf
from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from halvard.api.base import GROUP, VERSION
from halvard.api.names import UID_LABEL
from halvard.kube import key, metrics
from halvard.kube.api import Api, Body, path
from halvard.kube.attendant import Attendant

RELIST = 30  # seconds


class Operator:
    def __init__(self, api: Api, signing_key: bytes, namespaces: list[str]) -> None:
        self._api, self._key, self._namespaces = api, signing_key, namespaces
        self._attendants: dict[str, Attendant] = {}
        self._last_seen: dict[str, float] = {}
        self._leaving: set[asyncio.Task[None]] = set()
        self.listed = asyncio.Event()

    async def on_study(self, event: Any, **_: Any) -> None:
        self._observe(event["object"], deleted=event["type"] == "DELETED")

    async def on_pod(self, event: Any, **_: Any) -> None:
        pod = event["object"]["metadata"]
        attendant = self._attendants.get(pod.get("labels", {}).get(UID_LABEL))
        if attendant and attendant.launcher and attendant.metadata.namespace == pod["namespace"]:
            attendant.launcher.observe(pod["name"], None if event["type"] == "DELETED" else event["object"])

    async def relist(self) -> None:
        while True:
            began = time.monotonic()
            for namespace in self._namespaces or [""]:
                async for study in self._api.list(path("studies", namespace)):
                    self._observe(study, deleted=False)
            for uid in [uid for uid, seen in self._last_seen.items() if seen < began]:
                self._dismiss(uid)
            self.listed.set()
            await asyncio.sleep(RELIST)

    def count(self, phase: str) -> int:
        return sum(attendant.phase == phase for attendant in self._attendants.values())

    async def leave(self) -> None:
        """Trials run on, and the next operator takes them over."""
        for uid in list(self._attendants):
            self._dismiss(uid)
        if self._leaving:
            await asyncio.wait(self._leaving, timeout=5)

    def _observe(self, study: Body, deleted: bool) -> None:
        uid = study["metadata"]["uid"]
        if deleted or study["metadata"].get("deletionTimestamp"):
            return self._dismiss(uid)
        self._last_seen[uid] = time.monotonic()
        if uid not in self._attendants:
            self._attendants[uid] = Attendant(self._api, self._key, study)
        return self._attendants[uid].observe(study)

    def _dismiss(self, uid: str) -> None:
        self._last_seen.pop(uid, None)
        if attendant := self._attendants.pop(uid, None):
            attendant.task.cancel()
            self._leaving.add(attendant.task)
            attendant.task.add_done_callback(self._leaving.discard)


def run(namespaces: list[str], port: int, key_secret: str) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    for chatty in ("kopf.objects", "kopf.activities"):
        logging.getLogger(chatty).setLevel(logging.WARNING)
    asyncio.run(_run(namespaces, port, key_secret))


async def _run(namespaces: list[str], port: int, key_secret: str) -> None:
    api = await Api.connect()
    try:
        operator = Operator(api, await key.load(api, key_secret), namespaces)
        server = await _serve(operator, port)
        async with asyncio.TaskGroup() as tasks:
            relisting = tasks.create_task(operator.relist())
            await _watch(operator, namespaces)
            relisting.cancel()
        await operator.leave()
        await server.cleanup()
    finally:
        await api.close()


async def _watch(operator: Operator, namespaces: list[str]) -> None:
    """Returns at SIGTERM or SIGINT."""
    registry, settings = kopf.OperatorRegistry(), kopf.OperatorSettings()
    kopf.on.login(registry=registry)(kopf.login_via_client)
    kopf.on.event(GROUP, VERSION, "studies", registry=registry)(operator.on_study)
    kopf.on.event("v1", "pods", registry=registry)(operator.on_pod)
    settings.watching.label_selectors["v1", "pods"] = UID_LABEL
    settings.watching.chunk_size = 500
    settings.queueing.idle_timeout = 0.1
    settings.scanning.disabled = True  # it would need rights to CRDs and namespaces
    settings.posting.enabled = False
    await kopf.operator(
        registry=registry,
        settings=settings,
        standalone=True,
        identity=cast(Any, "halvard"),  # kopf's own needs the user to be in /etc/passwd, and the host in DNS
        clusterwide=not namespaces,
        namespaces=namespaces,
    )


async def _serve(operator: Operator, port: int) -> web.AppRunner:
    async def healthy(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def ready(request: web.Request) -> web.Response:
        return await healthy(request) if operator.listed.is_set() else web.Response(status=503, text="starting\n")

    for phase in metrics.STUDY_PHASES:
        metrics.STUDIES.labels(phase).set_function(functools.partial(operator.count, phase))
    app = web.Application()
    app.add_routes(
        [web.get("/healthz", healthy), web.get("/readyz", ready), web.get("/metrics", make_aiohttp_handler())]
    )
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, port=port).start()
    return runner
