"""A pod as it was last seen, from its creation to its end, and who holds its slots."""

import asyncio
import contextlib
from collections.abc import Callable
from datetime import UTC, datetime
from urllib.parse import urlencode

from halvard.api.cause import Cause
from halvard.control.ports import WorkerLostError
from halvard.kube import diagnosis, pods
from halvard.kube.api import Api, ApiError, Body, path

RECHECK = 15  # seconds without news before a pod is looked up, in case the watch has missed something
OVERDUE = 15  # seconds past its grace period before a deleted pod is given up, as one on a lost node never goes


def grace_left(pod: Body) -> float:
    """Below zero for a pod that an earlier operator has given up already."""
    end = pod["metadata"].get("deletionTimestamp")
    return (datetime.fromisoformat(end) - datetime.now(UTC)).total_seconds() if end else 0


async def latest_warning(api: Api, kind: str, metadata: Body) -> Cause | None:
    """Some obstacles, such as a volume that cannot be mounted, never show in a status."""
    query = urlencode({"fieldSelector": f"involvedObject.kind={kind},involvedObject.name={metadata['name']}"})
    try:
        events = await api.get(f"{path('events', metadata['namespace'])}?{query}")
    except ApiError:  # it costs only the explanation
        return None
    return diagnosis.warning(events["items"] if events else [])


class Pod:
    def __init__(self, api: Api, body: Body, freed: Callable[[], None]) -> None:
        self._api, self._namespace, self._freed = api, body["metadata"]["namespace"], freed
        self.name: str = body["metadata"]["name"]
        self._path = path("pods", self._namespace, self.name)
        self.body, self.slots = body, pods.slots(body)
        self.loss: WorkerLostError | None = None
        self.held: set[int] = set()
        self.retired = False  # no further trial may start in it
        self.answered = False  # one of its workers has
        self.over = False  # it was deleted, and nothing runs in it as far as can be known
        self.creation: asyncio.Task[None] | None = None
        self._deletion: asyncio.Task[None] | None = None
        self._warning: Cause | None = None
        self._ended = False
        self._news = asyncio.Event()

    @property
    def leaving(self) -> bool:
        return bool(self.retired or self.loss or self.body["metadata"].get("deletionTimestamp"))

    @property
    def obstacle(self) -> Cause | None:
        return None if diagnosis.address(self.body) else diagnosis.obstacle(self.body) or self._warning

    def observe(self, body: Body | None) -> None:
        self.body, self._ended = body or self.body, self._ended or body is None or diagnosis.ended(body)
        self.loss = self.loss or (diagnosis.deleted(self.name) if body is None else diagnosis.loss(body))
        self.nudge()

    def nudge(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def until(self, condition: Callable[[], object], timeout: float | None = None) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while not condition():
                    await self._hear_news()
        return bool(condition())

    async def read_events(self) -> None:
        self._warning = await latest_warning(self._api, "Pod", self.body["metadata"])

    def take(self) -> int:
        self.held.add(slot := min(set(range(self.slots)) - self.held))
        return slot

    async def release(self, slot: int) -> None:
        """The last slot takes the pod with it."""
        self.held.discard(slot)
        if self.held:
            self._freed()
            return
        # The caller may be cancelled at any moment. Neither call is cut short, or a pod could be left behind.
        await asyncio.shield(self.discard())

    def discard(self) -> asyncio.Task[None]:
        self.retired = True
        self._deletion = self._deletion or asyncio.create_task(self._delete())
        return self._deletion

    async def _delete(self) -> None:
        try:
            if self.creation:
                with contextlib.suppress(ApiError):
                    await self.creation
            self.observe(await self._api.delete(self._path))
            await self.until(lambda: self._ended, grace_left(self.body) + OVERDUE)
        finally:
            self.over = True
            self.nudge()
            self._freed()

    async def _hear_news(self) -> None:
        try:
            async with asyncio.timeout(RECHECK):
                await self._news.wait()
        except TimeoutError:
            with contextlib.suppress(ApiError):  # the next look may do better
                self.observe(await self._api.get(self._path))
