"""Provides one study's workloads. Nothing is created until a run is assigned, as its values are part of the object."""

import asyncio
import secrets
import weakref

from halvard.api.base import Metadata
from halvard.api.cause import Cause
from halvard.api.workload import kind_name
from halvard.control.ports import CannotRunError
from halvard.kube.api import Api, Body, path
from halvard.kube.policy import Policy
from halvard.kube.site import Site
from halvard.kube.workloads import kinds
from halvard.kube.workloads.objects import metrics_folder
from halvard.kube.workloads.placement import Placement
from halvard.kube.workloads.roles import WORKLOAD_LABEL
from halvard.kube.workloads.workload import Workload

KIND_INTERVAL = 5  # seconds between looks for a kind that is not installed


async def running(api: Api, study: Metadata, policy: Policy, pods: list[Body]) -> list[tuple[str, Body]]:
    """Each of the study's workloads, with its collection. Where they are bare pods, one stands for its run."""
    owned = (pod for pod in pods if _is_own(pod, study))
    found: list[tuple[str, Body]] = [
        (path("pods", study.namespace), pod | {"apiVersion": "v1", "kind": "Pod"}) for pod in owned
    ]
    found += [(at, body) async for at, body in kinds.owned(api, study, policy.kinds) if _is_own(body, study)]
    return list({_name(body): (at, body) for at, body in found}.values())


class WorkloadLauncher:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._workloads: weakref.WeakValueDictionary[str, Workload] = weakref.WeakValueDictionary()
        self._collections: dict[tuple[str, str], str | None] = {}
        self._setback: Cause | None = None

    def observe(self, workload: str) -> None:
        if known := self._workloads.get(workload):
            known.placement.nudge()

    def reconsider(self) -> None:
        for workload in list(self._workloads):
            self.observe(workload)

    async def disconnect(self) -> None:
        await asyncio.gather(*(workload.disconnect() for workload in self._workloads.values()))

    async def existing(self, pods: list[Body]) -> list[Workload]:
        site = self._site
        found = await running(site.api, site.study.metadata, site.policy, pods) if site.study.status.next_trial else []
        return [self._add(Placement(site, _name(body), at, body)) for at, body in found]

    async def launch(self) -> Workload:
        try:
            while not (collection := await self._collection()):
                await asyncio.sleep(KIND_INTERVAL)
        finally:
            self._setback = None
        # Short, since controllers add to it, and with a letter first, since they name Services after it.
        stem = self._site.study.metadata.name.replace(".", "-").lstrip("0123456789-")[:16].rstrip("-") or "trial"
        return self._add(Placement(self._site, f"{stem}-{secrets.token_hex(4)}", collection))

    def obstacles(self) -> list[Cause | None]:
        return [self._setback, *(workload.placement.obstacle for workload in self._workloads.values())]

    async def _collection(self) -> str | None:
        site, resource = self._site, self._site.trial.resource
        if site.refusal:
            raise CannotRunError(site.refusal)
        metrics_folder(site.trial)
        if not resource:
            return path("pods", site.namespace)
        name, key = kind_name(resource), (resource["apiVersion"], resource["kind"])
        if name not in site.policy.kinds:
            allowed = ", ".join(sorted(site.policy.kinds - {""})) or "none"
            message = f"spec.trial.resource is a {name}, and the kinds allowed here are {allowed}."
            raise CannotRunError(
                Cause("KindNotAllowed", f"{message} An administrator lists them in the chart's workloads.")
            )
        self._collections[key] = self._collections.get(key) or await kinds.collection(site.api, *key, site.namespace)
        if not self._collections[key]:
            message = f"The cluster has no namespaced {key[1]} in {key[0]}. Install its controller, or mend apiVersion."
            self._setback = Cause("UnknownKind", message)
        return self._collections[key] if resource is site.trial.resource else None

    def _add(self, placement: Placement) -> Workload:
        workload = self._workloads[placement.name] = Workload(self._site, placement)
        return workload


def _name(body: Body) -> str:
    return str(body["metadata"]["labels"][WORKLOAD_LABEL])


def _is_own(body: Body, study: Metadata) -> bool:
    """The study's own, and not made by one of its workloads, which may pass their labels on."""
    owners = body["metadata"].get("ownerReferences", [])
    return WORKLOAD_LABEL in body["metadata"]["labels"] and any(owner["uid"] == study.uid for owner in owners)
