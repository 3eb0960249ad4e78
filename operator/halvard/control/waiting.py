"""What a study may have to wait for outside its search: its warm start's sources before, and its publication after."""

from collections.abc import Awaitable, Callable

from halvard.api.base import Params
from halvard.api.study import Study, StudyPhase
from halvard.control import past, publication, status
from halvard.control.mandate import Mandate, within
from halvard.control.ports import Archive, CannotPublishError, NoSourceError, Store
from halvard.control.publisher import Publisher
from halvard.control.state import State

SOURCE_INTERVAL = 3  # seconds between looks at a study that this one waits for
PUBLISH_INTERVAL = 10  # between tries at a ConfigMap that was refused


async def for_sources(
    mandate: Mandate, archive: Archive, publisher: Publisher, begun: bool
) -> list[list[Params]] | None:
    """The settings of each warm start's source. None if the study is stopped while it waits for one."""
    sources = mandate.study.spec.warm_start or []
    found: list[list[Params]] = []
    while len(found) < len(sources):
        mandate.wake.clear()
        try:
            found.append(await past.settings(mandate.study.spec, sources[len(found)], archive, begun=begun))
        except NoSourceError as error:
            if mandate.interrupted or mandate.study.spec.suspend:
                return None
            await publisher.declare(mandate.study.metadata.generation, *status.waiting(error.cause))
            await within(SOURCE_INTERVAL, mandate.wake)
    return found


async def for_publication(
    mandate: Mandate,
    study: Study,
    state: State,
    store: Store,
    report: Callable[[tuple[StudyPhase, status.Facts]], Awaitable[None]],
) -> bool:
    """Publishes the result if `study` asks for that. False if an edit or an interruption comes while it waits."""
    while study.spec.publish and (best := state.search.best):
        mandate.wake.clear()
        try:
            await store.publish(study.spec.publish.config_map, publication.data(best, state.revision.number))
            break
        except CannotPublishError as error:
            await report(status.waiting(error.cause, "Running"))
        if mandate.study is not study or mandate.interrupted:
            return False
        await within(PUBLISH_INTERVAL, mandate.wake)
    return True
