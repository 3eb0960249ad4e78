"""What one study's launches share, and learn about its namespace."""

from dataclasses import dataclass

from halvard.api.cause import Cause
from halvard.api.study import Study
from halvard.api.template import TrialTemplate
from halvard.kube import bundle
from halvard.kube.api import Api, path
from halvard.kube.confinement import Confinement, needed_for
from halvard.kube.policy import Policy


@dataclass
class Site:
    api: Api
    study: Study
    policy: Policy
    confinement: Confinement = Confinement.NONE
    has_worker: bool = False  # the ConfigMap that holds it
    has_accepted: bool = False  # the API server has, a workload of the spec as it now stands
    refusal: Cause | None = None  # why it never will
    gathering: str | None = None  # the workload whose nodes are being scheduled

    @property
    def namespace(self) -> str | None:
        return self.study.metadata.namespace

    @property
    def trial(self) -> TrialTemplate:
        assert self.study.spec.trial
        return self.study.spec.trial

    def confine_further(self, cause: Cause | None) -> bool:
        further = needed_for(cause) > self.confinement
        self.confinement = max(needed_for(cause), self.confinement)
        return further

    async def ship_worker(self) -> None:
        if not self.has_worker:
            await self.api.create(
                path("configmaps", self.namespace), bundle.config_map(self.study.metadata), insist=False
            )
            self.has_worker = True
