"""The operator: each Study gets an Attendant.

A watch can go silent and can miss deletions, so the Studies are also listed at intervals.
"""

import asyncio
import logging
import math
import time
from typing import NoReturn

from halvard.api.names import UID_LABEL
from halvard.kube import key, metrics, watch
from halvard.kube.api import Api, Body, path
from halvard.kube.attendant import Attendant
from halvard.kube.policy import Policy

RELIST = 30  # seconds
RELIST_AFTER_ERROR = 5
STUCK = 300  # without a list; new connections and credentials are then worth a try
LONGEST_GOODBYE = 2

log = logging.getLogger(__name__)


class Operator:
    def __init__(self, api: Api, namespaces: list[str], policy: Policy) -> None:
        self._api, self._namespaces, self._policy = api, namespaces, policy
        self._attendants: dict[str, Attendant] = {}
        self._last_seen: dict[str, float] = {}
        self._leaving: set[asyncio.Task[None]] = set()
        self._left = False
        self._stuck_at = math.inf
        self.ready = False

    @property
    def stuck(self) -> bool:
        return time.monotonic() > self._stuck_at

    def count(self, phase: str) -> int:
        return sum(attendant.phase == phase for attendant in self._attendants.values())

    async def run(self, key_secret: str) -> NoReturn:
        self._stuck_at = time.monotonic() + STUCK
        self._key = await key.load(self._api, key_secret)
        while True:
            listed = await asyncio.gather(*map(self._relist, self._namespaces or [""]))
            if any(listed):
                if not self.ready:  # kopf looks for the CRDs only once, so not before they are known to exist
                    watch.start(self._namespaces, self._on_study, self._on_pod)
                self.ready, self._stuck_at = True, time.monotonic() + STUCK
            await asyncio.sleep(RELIST if all(listed) else RELIST_AFTER_ERROR)

    async def leave(self) -> None:
        """Trials run on, and the next operator takes them over."""
        self._left = True
        for uid in list(self._attendants):
            self._dismiss(uid)
        if self._leaving:
            await asyncio.wait(self._leaving, timeout=LONGEST_GOODBYE)

    async def _relist(self, namespace: str) -> bool:
        began = time.monotonic()
        try:
            async for study in self._api.list(path("studies", namespace)):
                self._on_study(study, deleted=False)
        except Exception as error:
            log.error("The studies in %s could not be listed: %r", namespace or "the cluster", error)
            return False
        for uid, attendant in list(self._attendants.items()):
            if self._last_seen[uid] < began and namespace in ("", attendant.metadata.namespace):
                self._dismiss(uid)
        return True

    def _on_study(self, study: Body, deleted: bool) -> None:
        uid = study["metadata"]["uid"]
        if deleted or study["metadata"].get("deletionTimestamp") or self._left:
            return self._dismiss(uid)
        self._last_seen[uid] = time.monotonic()
        if uid not in self._attendants:
            self._attendants[uid] = Attendant(self._api, self._key, self._policy, study)
        self._attendants[uid].observe(study)
        return metrics.observe(study)

    def _on_pod(self, body: Body, deleted: bool) -> None:
        pod = body["metadata"]
        attendant = self._attendants.get(pod.get("labels", {}).get(UID_LABEL))
        if attendant and attendant.launcher and attendant.metadata.namespace == pod["namespace"]:
            attendant.launcher.observe(body, deleted)

    def _dismiss(self, uid: str) -> None:
        self._last_seen.pop(uid, None)
        metrics.forget(uid)
        if attendant := self._attendants.pop(uid, None):
            attendant.task.cancel()
            self._leaving.add(attendant.task)
            attendant.task.add_done_callback(self._leaving.discard)
