"""One run's objects on the cluster: creates them, looks at them and removes them."""

import asyncio
import contextlib
import re
import time

from halvard.api.cause import Cause
from halvard.api.workload import kind_name
from halvard.control.ports import WorkerLostError
from halvard.kube import diagnosis, pods
from halvard.kube.api import ApiError, Body, path
from halvard.kube.confinement import Confinement, needed_for
from halvard.kube.site import Site
from halvard.kube.tracking import OVERDUE, grace_left, latest_warning
from halvard.kube.workloads.judge import is_suspended
from halvard.kube.workloads.objects import RUN, Blueprint
from halvard.kube.workloads.roles import WORKLOAD_LABEL, Roles
from halvard_trial.placeholders import spell
from halvard_trial.protocol import Assignment

FIRST_LOOK, LONGEST_LOOK = 0.25, 5  # seconds; events cut the wait short for the pods that carry the study's labels
EVENTS_INTERVAL = 5
REPLACED = Cause("Replaced", "It had not started, and is created again to take a change.")


class Placement:
    def __init__(self, site: Site, name: str, collection: str, found: Body | None = None) -> None:
        self._site, self._api, self._study, self.trial, self.name = site, site.api, site.study, site.trial, name
        self._collection, self._pods = collection, path("pods", site.namespace)
        described = found or self.trial.resource or {"apiVersion": "v1", "kind": "Pod"}
        self.kind: str = described["kind"]
        self.roles = Roles(self.trial, name, kind_name(described))
        self._exists = self._may_exist = found is not None
        self.run: str | None = found["metadata"].get("annotations", {}).get(RUN) if found else None
        self._shape = pods.shape_of(found) if found else pods.shape(site.study)
        site.has_accepted |= self._exists and self._shape == pods.shape(site.study)
        self._confinement = site.confinement
        self.obstacle: Cause | None = None
        self.was_held_up = False
        self._creation: asyncio.Task[Body | None] | None = None
        self._news = asyncio.Event()
        self._pause = FIRST_LOOK
        self._warning: Cause | None = None
        self._events_due = time.monotonic() + EVENTS_INTERVAL

    async def create(self, assignment: Assignment) -> bool:
        """Tries once, unless it exists."""
        site = self._site
        if self._exists:
            return True
        if self.trial.nodes > 1 and not self.trial.queue:
            # Two trials that each got half of their nodes would wait for each other for ever.
            site.gathering = site.gathering or self.name
            if site.gathering != self.name:
                return False
        self._may_exist, self._confinement = True, site.confinement
        try:
            await self._create_all(Blueprint(self._study, self.trial, assignment, self.name, site.policy.reader_image))
        except ApiError as error:
            self._note_refusal(error, assignment)
        else:
            self._exists, self.obstacle = True, None
            if self._shape == pods.shape(site.study):
                site.has_accepted, site.refusal = True, None
        return self._exists

    def check_current(self) -> None:
        """One that has not started should not wait for what the study no longer asks for."""
        if self._shape != pods.shape(self._site.study):
            raise WorkerLostError(REPLACED)

    async def look(self) -> tuple[Body | None, list[Body]]:
        self._news.clear()
        found = [pod async for pod in self._api.list(self._pods, self.roles.selector)]
        if self._collection == self._pods:
            return next((pod for pod in found if pod["metadata"]["name"] == self.name), None), found
        return await self._api.get(f"{self._collection}/{self.name}"), found

    def nudge(self) -> None:
        self._pause = FIRST_LOOK
        self._news.set()

    async def rest(self, longest: float = LONGEST_LOOK) -> None:
        pause, self._pause = self._pause, min(1.5 * self._pause, LONGEST_LOOK)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._news.wait(), min(pause, longest))

    async def review(self, body: Body, found: list[Body], started: bool) -> None:
        """Notes what keeps it from starting."""
        if all(pod["spec"].get("nodeName") for pod in found):
            self._let_others_gather()
        self.obstacle = None if started else await self._obstacle(body, found)
        self.was_held_up |= self.obstacle is not None
        if not self.trial.resource and needed_for(self.obstacle) > self._confinement > Confinement.NONE:
            self._site.confine_further(self.obstacle)
            raise WorkerLostError(REPLACED)

    async def settle(self) -> None:
        """Waits for what is being created, so that it cannot appear after a list or a deletion."""
        if self._creation:
            await asyncio.gather(asyncio.shield(self._creation), return_exceptions=True)

    async def remove(self) -> None:
        """Returns once its pods have stopped, or are overdue."""
        await self.settle()
        self.obstacle = None
        if self._may_exist:
            await self._delete()
            await self._await_end()
        self._may_exist = False
        self._let_others_gather()

    async def _delete(self) -> None:
        if self._collection == self._pods:
            async for pod in self._api.list(self._pods, f"{WORKLOAD_LABEL}={self.name}"):
                await self._api.delete(f"{self._pods}/{pod['metadata']['name']}")
        else:
            await self._api.delete(f"{self._collection}/{self.name}")

    async def _await_end(self) -> None:
        self.nudge()
        undeleted_until = time.monotonic() + pods.GRACE + OVERDUE

        def may_run(pod: Body) -> bool:
            if "deletionTimestamp" in pod["metadata"]:
                return not diagnosis.ended(pod) and grace_left(pod) + OVERDUE > 0
            return not diagnosis.ended(pod) and time.monotonic() < undeleted_until

        while any(map(may_run, (await self.look())[1])):
            await self.rest()

    def _let_others_gather(self) -> None:
        if self._site.gathering == self.name:
            self._site.gathering = None

    async def _obstacle(self, body: Body, found: list[Body]) -> Cause | None:
        if is_suspended(body):
            return diagnosis.queued(body)
        if cause := next(filter(None, map(diagnosis.obstacle, found)), None):
            return cause
        if time.monotonic() >= self._events_due:
            self._events_due = time.monotonic() + EVENTS_INTERVAL
            late = next((pod for pod in found if pod.get("status", {}).get("phase") == "Pending"), None)
            kind, about = ("Pod", late) if late else (self.kind, body)
            self._warning = await latest_warning(self._api, kind, about["metadata"]) if late or not found else None
        return self._warning

    def _note_refusal(self, error: ApiError, assignment: Assignment) -> None:
        site = self._site
        if diagnosis.is_invalid(error):
            # It is this trial's values that are wrong if others were accepted, or if one of them is quoted.
            quoted = " ".join(re.findall(r'(?:Invalid|Unsupported) value: "?([^":]*)', str(error)))
            is_own = site.has_accepted or any(spell(value) in quoted for value in assignment.params.values())
            cause = Cause("InvalidWorkload", f"spec.trial does not make a valid {self.kind}: {error}")
            if not is_own and self._shape == pods.shape(site.study):
                site.refusal = cause
            raise WorkerLostError(cause, blame_trial=is_own) from error
        cause = diagnosis.refusal(error)
        if not self.trial.resource and needed_for(cause) > self._confinement:
            site.confine_further(cause)
        else:
            self.obstacle, self.was_held_up = cause, True

    async def _create_all(self, plan: Blueprint) -> None:
        if self.trial.metrics and not self.trial.metrics.is_output:
            await self._site.ship_worker()
        if self.trial.resource:
            await self._create(self._collection, plan.resource())
            return
        first = await self._create(self._pods, plan.pod(0, self._confinement))
        if self.trial.nodes > 1:
            service = await self._create(path("services", self._site.namespace), plan.service(first))
            for rank in range(1, self.trial.nodes):
                await self._create(self._pods, plan.pod(rank, self._confinement, service["spec"]["clusterIP"]))

    async def _create(self, collection: str, body: Body) -> Body:
        self._creation = creation = asyncio.create_task(self._api.create(collection, body, insist=False))
        stored = await asyncio.shield(creation) or await self._api.get(f"{collection}/{body['metadata']['name']}")
        if not stored:
            raise ApiError(409, f"{body['metadata']['name']} was deleted as it was being created.")
        return stored
