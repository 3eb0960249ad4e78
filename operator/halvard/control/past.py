"""Gathers what a warm start begins from."""

from collections.abc import Iterable

from halvard.api import results
from halvard.api.base import Params
from halvard.api.cause import Cause
from halvard.api.knowledge import WarmStart
from halvard.api.spec import StudySpec
from halvard.control.ports import Archive, NoSourceError
from halvard.search.past import winners
from halvard.search.space import Space

HELD_AT_ONCE = 500  # results, so that a source of any size fits in memory


async def settings(spec: StudySpec, source: WarmStart, archive: Archive, *, begun: bool) -> list[Params]:
    """The source's settings, best first. Raises NoSourceError, unless the study has begun and must do without."""
    try:
        if source.settings:
            names = dict.fromkeys(name for params in source.settings for name in params)
            return _usable(spec, source.settings, "A list of settings", names)
        return await _settings(spec, source, archive, begun)
    except NoSourceError:
        if begun:
            return []
        raise


async def _settings(spec: StudySpec, source: WarmStart, archive: Archive, begun: bool) -> list[Params]:
    earlier, name = await archive.study(source, ended=not begun), source.study or source.folder
    if earlier.status.best is None:
        message = f"{name} has no result to start from. Run it until a trial succeeds within its constraints"
        raise NoSourceError(Cause("SourceHasNoResult", f"{message}, or remove it from spec.warmStart."))
    space, found = Space(spec.parameters), [earlier.status.best, *(earlier.status.front or [])]
    if any(parameter.name in space.names for parameter in earlier.spec.parameters):
        async for trial in archive.trials(source, earlier):
            if (result := results.result(earlier.spec, trial)) and space.fit(result.params):
                found.append(result)
            if len(found) >= HELD_AT_ONCE:
                found = winners(earlier.spec, found)
    best = [result.params for result in winners(earlier.spec, found)]
    return _usable(spec, best, str(name), (parameter.name for parameter in earlier.spec.parameters))


def _usable(spec: StudySpec, best: list[Params], name: str, its_parameters: Iterable[str]) -> list[Params]:
    if usable := list(filter(Space(spec.parameters).fit, best)):
        return usable
    theirs = ", ".join(its_parameters)
    message = f"{name} shares no parameter with this study, by name and kind of value; it has {theirs[:500]}."
    raise NoSourceError(Cause("SourceUnrelated", f"{message} Use the same names, or remove it from spec.warmStart."))
