"""What a warm start takes from an earlier study: its best settings in order, and none of its scores."""

from collections.abc import Iterable

import numpy as np

from halvard.api import results
from halvard.api.spec import StudySpec
from halvard.api.study import Best
from halvard.search import pareto

MOST_KEPT = 32


def winners(spec: StudySpec, found: Iterable[Best]) -> list[Best]:
    """The best by the objectives of `spec`, which is their own study's. With several, they spread along its front."""
    unique = list({result.trial: result for result in found}.values())
    unique.sort(key=lambda result: (results.losses(spec, result), result.trial))
    if len(spec.objectives) == 1 or not unique:
        return unique[:MOST_KEPT]
    order = pareto.order(np.array([results.losses(spec, result) for result in unique]))
    return [unique[line] for line in order[:MOST_KEPT]]
