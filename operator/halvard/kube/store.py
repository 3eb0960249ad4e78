"""Keeps a study's state in its Study and Trial resources.

A status is written only over the version that was last seen, so a request that was held up, from this operator or a
deposed one, cannot undo a later one. Each reply brings the next version, so this costs no call.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator

from halvard.api import names, revisions
from halvard.api.base import Metadata
from halvard.api.cause import Cause
from halvard.api.study import StudyStatus
from halvard.api.trial import Trial
from halvard.control.ledger import ENDED, timestamp
from halvard.control.ports import CannotPublishError
from halvard.kube import children, metrics
from halvard.kube.api import Api, ApiError, Body, path

EVENTS_AT_ONCE = 25  # then one every few seconds, so that a flood of failures does not flood etcd
EVENT_INTERVAL = 5

log = logging.getLogger(__name__)


async def stored_trials(api: Api, study: Metadata) -> AsyncIterator[Trial]:
    async for body in api.list(path("trials", study.namespace), children.selector(study)):
        # The rest of the metadata, managedFields above all, would take more memory than the trial.
        yield Trial.model_validate(body | {"metadata": {"name": body["metadata"]["name"]}})


class ClusterStore:
    def __init__(self, api: Api, study: Metadata, status: StudyStatus) -> None:
        self._api, self._study, self._namespace = api, study, study.namespace
        self._begun = status.next_trial > 0
        self._events_paid_until = 0.0
        self._versions: dict[str, str] = {}  # by path, for what may be written again

    async def trials(self) -> list[Trial]:
        return [trial async for trial in stored_trials(self._api, self._study)]

    async def create_trial(self, trial: Trial) -> None:
        body = trial.dump() | {"metadata": children.metadata(self._study, trial.metadata.name)}
        body["metadata"]["labels"] = revisions.labels(self._study, trial.spec)
        del body["status"]
        at = path("trials", self._namespace, trial.metadata.name)
        while not (stored := await self._api.create(path("trials", self._namespace), body) or await self._api.get(at)):
            pass
        # One that exists is most likely this one, whose reply was lost. If not, the search is behind and must reload.
        if stored["spec"] != body["spec"] or stored["status"].get("worker"):
            raise ApiError(409, f"Another operator has created the Trial {trial.metadata.name}.")
        self._versions[at] = _version(stored)

    async def update_trial(self, trial: Trial) -> None:
        at = path("trials", self._namespace, trial.metadata.name)
        while not await self._write_status(at, trial.status.dump()):
            await self.create_trial(trial)  # it was deleted by hand while it ran
        if trial.status.phase in ENDED:
            del self._versions[at]
            metrics.TRIALS.labels(trial.status.phase).inc()

    async def update_status(self, status: StudyStatus) -> None:
        expected: dict[str, object] = {"uid": self._study.uid}
        if status.next_trial and not self._begun:
            # This write forbids edits to the search, so none may have slipped in since the first trial was chosen.
            expected["generation"] = status.observed_generation
        tests = [{"op": "test", "path": f"/metadata/{key}", "value": value} for key, value in expected.items()]
        await self._write_status(path("studies", self._namespace, self._study.name), status.dump(), *tests)
        self._begun = status.next_trial > 0

    async def publish(self, name: str, data: dict[str, str]) -> None:
        # The operator may not read ConfigMaps, so the patch itself tests the owner.
        owned = {"op": "test", "path": "/metadata/ownerReferences/0/uid", "value": self._study.uid}
        patch = [owned, {"op": "add", "path": "/data", "value": data}]
        at, body = path("configmaps", self._namespace), {"metadata": children.metadata(self._study, name), "data": data}
        try:
            while not (await self._api.patch(f"{at}/{name}", patch) or await self._api.create(at, body, insist=False)):
                pass
        except ApiError as error:
            if error.status == 422 and f'"{name}"' not in str(
                error
            ):  # a failed test, unlike an invalid object, names nothing
                message = f"The ConfigMap {name} is not this study's. Delete it, or change spec.publish.configMap."
                raise CannotPublishError(Cause("ConfigMapTaken", message)) from error
            raise CannotPublishError(Cause("ConfigMapRefused", str(error))) from error

    async def announce(self, cause: Cause, *, warning: bool = False) -> None:
        now = time.monotonic()
        if warning and self._events_paid_until > now + EVENTS_AT_ONCE * EVENT_INTERVAL:
            return
        self._events_paid_until = max(now, self._events_paid_until) + EVENT_INTERVAL
        log.info("%s/%s: %s: %s", self._namespace, self._study.name, cause.reason, cause.message)
        event = {
            "metadata": {"generateName": f"{names.stem(self._study)}-"},
            "involvedObject": children.reference(self._study) | {"namespace": self._namespace},
            "type": "Warning" if warning else "Normal",
            "reason": cause.reason,
            "message": cause.message[:1000],
            "source": {"component": "halvard"},
            "firstTimestamp": timestamp(),
            "lastTimestamp": timestamp(),
            "count": 1,
        }
        try:
            async with asyncio.timeout(5):
                await self._api.create(path("events", self._namespace), event)
        except (ApiError, TimeoutError) as error:
            log.warning("An Event was lost: %r", error)

    async def _write_status(self, at: str, status: Body, *tests: Body) -> bool:
        """False if the object is gone."""
        while version := self._versions.pop(at, "") or _version(await self._api.get(at)):
            changes = [
                {"op": "replace", "path": "/metadata/resourceVersion", "value": version},
                {"op": "add", "path": "/status", "value": status},
            ]
            try:
                if written := await self._api.patch(f"{at}/status", [*tests, *changes]):
                    self._versions[at] = _version(written)
                    return True
            except ApiError as error:
                # Only a leader lives to read the new version, so the conflict was with a user or an earlier write.
                if error.status != 409:
                    raise
        return False


def _version(body: Body | None) -> str:
    return body["metadata"]["resourceVersion"] if body else ""
