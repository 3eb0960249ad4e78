"""What a warm start takes from an earlier study: its best settings in order, and none of its scores."""

from collections.abc import Iterable, Sequence

import numpy as np

from halvard.api import results
from halvard.api.base import Params
from halvard.api.spec import StudySpec
from halvard.api.study import Best
from halvard.api.validation import InvalidStudyError
from halvard.search import pareto

MOST_KEPT = 32


def with_written(spec: StudySpec, past: Sequence[Sequence[Params]] | None) -> list[Sequence[Params]]:
    """`past` may cover every source, or leave out those whose settings are written in the spec."""
    sources = spec.warm_start or []
    if past is None and not all(source.settings for source in sources):
        raise InvalidStudyError(
            "spec.warmStart: a Search reads no other study; pass each one's settings, best first, as past=[[...]]"
        )
    given = list(past or [])
    return given if len(given) >= len(sources) else [*given, *filter(None, (source.settings for source in sources))]


def winners(spec: StudySpec, found: Iterable[Best]) -> list[Best]:
    """The best by the objectives of `spec`, which is their own study's. With several, they spread along its front."""
    unique = list({result.trial: result for result in found}.values())
    unique.sort(key=lambda result: (results.losses(spec, result), result.trial))
    if len(spec.objectives) == 1 or not unique:
        return unique[:MOST_KEPT]
    order = pareto.order(np.array([results.losses(spec, result) for result in unique]))
    return [unique[line] for line in order[:MOST_KEPT]]
