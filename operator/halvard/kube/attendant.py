"""Looks after one Study for as long as it exists. An error here touches no other study."""

import asyncio
import contextlib
import logging

from halvard.api.base import Metadata
from halvard.api.cause import Cause
from halvard.api.edits import is_live
from halvard.api.study import Study, StudyPhase, StudyStatus
from halvard.api.validation import InvalidStudyError, parse_study
from halvard.control import status
from halvard.control.loop import StudyLoop
from halvard.control.publisher import Publisher
from halvard.kube import metrics
from halvard.kube.api import Api, Body, path
from halvard.kube.archive import ClusterArchive
from halvard.kube.launcher import ClusterLauncher, stop_everything
from halvard.kube.policy import Policy
from halvard.kube.store import ClusterStore
from halvard.search.endings import Ending

LONGEST_PAUSE = 30
AT_REST = ("Succeeded", "Failed", "Suspended")

log = logging.getLogger(__name__)


class Attendant:
    def __init__(self, api: Api, signing_key: bytes, policy: Policy, body: Body) -> None:
        self._api, self._key, self._policy = api, signing_key, policy
        self.metadata = Metadata(**{key: body["metadata"][key] for key in ("name", "namespace", "uid")})
        self.phase = "Pending"
        self.launcher: ClusterLauncher | None = None
        self._generation = 0
        self._edited = asyncio.Event()
        self.observe(body)
        self.task = asyncio.create_task(self._attend())

    def observe(self, body: Body) -> None:
        self.phase = body.get("status", {}).get("phase", "Pending")
        if body["metadata"]["generation"] > self._generation:
            self._generation = body["metadata"]["generation"]
            if not _at_rest(body):
                self._edited.set()

    async def _attend(self) -> None:
        pause = 0.5
        while True:
            await self._edited.wait()
            try:
                if (body := await self._fetch()) and not _at_rest(body):
                    await self._act_on(body)
                pause = 0.5
            except Exception as error:
                log.exception("%s/%s will be taken up again", self.metadata.namespace, self.metadata.name)
                metrics.ERRORS.inc()
                with contextlib.suppress(Exception):  # whatever broke the study may break this too
                    await self._confess(error)
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE)
                self._edited.set()

    async def _fetch(self) -> Body | None:
        """Read afresh, since an event may be older than the status that was last written."""
        self._edited.clear()
        body = await self._api.get(path("studies", self.metadata.namespace, self.metadata.name))
        return body if body and body["metadata"]["uid"] == self.metadata.uid else None

    async def _act_on(self, body: Body) -> None:
        try:
            study = parse_study(body, on_cluster=True)
        except InvalidStudyError as error:
            await stop_everything(self._api, self.metadata, self._policy)
            await self._declare(body, *status.ended(Ending("InvalidSpec", str(error), failed=True)))
            return
        self.launcher = launcher = ClusterLauncher(self._api, study, self._key, self._policy)
        store = ClusterStore(self._api, self.metadata, study.status)
        loop = StudyLoop(study, store, launcher, ClusterArchive(self._api, self.metadata.namespace))
        work = [asyncio.create_task(loop.run()), asyncio.create_task(self._pass_on_edits(study, loop, launcher))]
        try:
            done, _ = await asyncio.wait(work, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in work:
                task.cancel()
            await asyncio.wait(work)
            await launcher.disconnect()
            self.launcher = None
        self._edited.set()  # an edit may have come as the loop ended

    async def _pass_on_edits(self, study: Study, loop: StudyLoop, launcher: ClusterLauncher) -> None:
        """Returns at an edit that the running loop cannot take, so that a new one starts."""
        with contextlib.suppress(InvalidStudyError):
            while await self._edited.wait() and (body := await self._fetch()):
                edited = parse_study(body, on_cluster=True)
                if not is_live(study.spec, edited.spec):
                    return
                launcher.update(edited)
                loop.update(edited)

    async def _confess(self, error: BaseException) -> None:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        cause = Cause("OperatorError", f"{type(error).__name__}: {error}"[:1000])
        if body := await self._fetch():
            await self._declare(body, "Pending", {"Ready": (False, cause), "Waiting": (True, cause)})

    async def _declare(self, body: Body, phase: StudyPhase, facts: status.Facts) -> None:
        old = StudyStatus.model_validate(body.get("status", {}))
        publisher = Publisher(ClusterStore(self._api, self.metadata, old), old)
        await publisher.declare(body["metadata"]["generation"], phase, facts)


def _at_rest(body: Body) -> bool:
    state = body.get("status", {})
    return state.get("phase") in AT_REST and state.get("observedGeneration") == body["metadata"]["generation"]
