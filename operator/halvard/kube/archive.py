"""The other Studies in a study's namespace, for a warm start."""

from collections.abc import AsyncIterator

from pydantic import ValidationError

from halvard.api.cause import Cause
from halvard.api.knowledge import WarmStart
from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.control.ports import NoSourceError
from halvard.kube.api import Api, path
from halvard.kube.store import stored_trials


class ClusterArchive:
    def __init__(self, api: Api, namespace: str | None) -> None:
        self._api, self._namespace = api, namespace

    async def study(self, source: WarmStart, *, ended: bool) -> Study:
        assert source.study
        body = await self._api.get(path("studies", self._namespace, source.study))
        if body is None:
            message = f"This namespace has no study {source.study}. Create it, or remove it from spec.warmStart."
            raise NoSourceError(Cause("SourceMissing", message))
        try:
            study = Study.model_validate(body)
        except ValidationError as error:  # the API server lets a null among choices through
            message = f"{source.study} is not a valid study. Mend it, or remove it from spec.warmStart."
            raise NoSourceError(Cause("SourceHasNoResult", message)) from error
        up_to_date = study.status.observed_generation == study.metadata.generation
        if ended and not (up_to_date and study.status.phase in ("Succeeded", "Failed")):
            message = f"It starts from the results of {source.study}, once that study has ended."
            raise NoSourceError(Cause("SourceUnfinished", message))
        return study

    def trials(self, source: WarmStart, study: Study) -> AsyncIterator[Trial]:
        return stored_trials(self._api, study.metadata)
