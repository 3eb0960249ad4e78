"""Leader election. Both of the Kubernetes client's own are broken: one cannot start, and one outlives its lease.

No two clocks are compared. A leader dies TENURE seconds after it sent its last good renewal, and a standby takes over
once it has seen no renewal for DURATION. A timer's signal checks that, so the check comes first when a frozen process
wakes, wherever it stood. What was already on its way is fenced: by the term at the workers, and by `store` at the API
server.
"""

import asyncio
import contextlib
import logging
import math
import os
import signal
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NoReturn

from prometheus_client import Gauge

from halvard.kube.api import Api, ApiError, Body, path

DURATION = 12  # seconds
TENURE = 10
INTERVAL = 1  # between looks at the Lease
CHECK_INTERVAL = 0.25
CALL_TIME = 4  # so that one dead connection does not cost the lease
EPOCH, TICK = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)

LEADER = Gauge("halvard_leader", "1 in the replica that runs the studies, and 0 in a standby.")

log = logging.getLogger(__name__)


class Lease:
    def __init__(self, api: Api, name: str, identity: str) -> None:
        self._api, self._name, self._identity = api, name, identity
        self._path = path("leases", api.namespace, name)
        self._claim: Body = {}  # the part of the spec that stays the same for a whole term
        self._deadline = math.inf
        self.standing_by = False

    async def acquire(self) -> int:
        """Waits to lead. Returns the term, which is higher than any before it."""
        signal.signal(signal.SIGALRM, lambda *_: self._check())
        signal.setitimer(signal.ITIMER_REAL, CHECK_INTERVAL, CHECK_INTERVAL)
        seen, quiet_since, last_look = None, 0.0, 0.0
        while True:
            with _tolerating("taken"):
                lease = await self._read()
                now, spec = time.monotonic(), lease["spec"]
                # After an outage the leader could not have renewed either, so the count starts again.
                if spec != seen or now - last_look > DURATION / 2:
                    quiet_since = now
                # Whoever held a Lease that was deleted may still lead.
                free = spec.get("holderIdentity") in (None, "", self._identity) and (spec or not self.standing_by)
                seen, last_look = spec, now
                if free or now - quiet_since >= DURATION:
                    return await self._take(lease)
                if not self.standing_by:
                    log.info("Standing by while %s leads", spec["holderIdentity"])
                self.standing_by = True
            await asyncio.sleep(INTERVAL)

    async def keep(self) -> NoReturn:
        while True:
            await asyncio.sleep(INTERVAL)
            with _tolerating("renewed"):
                lease = await self._read()
                if lease["spec"] and not self._holds(lease):
                    _die(f"it went to {lease['spec'].get('holderIdentity') or 'no one'}")
                await self._renew(lease)

    async def release(self) -> None:
        """Spares the next leader the wait."""
        with _tolerating("released"):
            if self._claim and self._holds(lease := await self._read()):
                await self._write(lease, lease["spec"] | {"holderIdentity": ""})
        signal.setitimer(signal.ITIMER_REAL, 0)  # Python drops its handlers as it exits

    async def _take(self, lease: Body) -> int:
        # A time, not a count, so that terms go on rising if the Lease is deleted.
        spec = lease["spec"]
        began = max(datetime.now(UTC), datetime.fromisoformat(spec.get("acquireTime", _text(EPOCH))) + TICK)
        self._claim = {
            "holderIdentity": self._identity,
            "acquireTime": _text(began),
            "leaseDurationSeconds": DURATION,
            "leaseTransitions": spec.get("leaseTransitions", -1) + 1,
        }
        await self._renew(lease)
        log.info("Leading, as %s", self._identity)
        return (began - EPOCH) // TICK

    async def _renew(self, lease: Body) -> None:
        deadline = time.monotonic() + TENURE
        await self._write(lease, self._claim | {"renewTime": _text(datetime.now(UTC))})
        self._deadline = deadline
        self._check()

    def _check(self) -> None:
        if time.monotonic() > self._deadline:
            _die(f"it was not renewed for {TENURE} s")

    def _holds(self, lease: Body) -> bool:
        return bool(self._claim.items() <= lease["spec"].items())

    async def _read(self) -> Body:
        async with asyncio.timeout(CALL_TIME):
            return {"metadata": {"name": self._name}, "spec": {}} | (await self._api.get(self._path) or {})

    async def _write(self, lease: Body, spec: Body) -> None:
        """Refused if anyone has written since `lease` was read. It creates by name too, which RBAC can limit."""
        async with asyncio.timeout(CALL_TIME):
            await self._api.put(self._path, lease | {"spec": spec})


@contextlib.contextmanager
def _tolerating(what: str) -> Iterator[None]:
    try:
        yield
    except (ApiError, TimeoutError) as error:
        log.warning("The Lease could not be %s: %s", what, str(error) or "timed out")


def _text(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _die(why: str) -> NoReturn:
    """Nothing is tidied up, since that too would be acting without the lease."""
    try:
        log.error("Exiting, as the Lease is lost: %s", why)
    finally:
        os._exit(1)
