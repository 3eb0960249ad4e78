"""From the default setting to the best, always by the one change that the surrogate likes most (Biedenkapp 2017)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from halvard.api.parameters import Parameter
from halvard.insight.explanations.evidence import Evidence
from halvard.insight.explanations.surrogate import Surrogate
from halvard.search.dimensions import identity


def path(surrogate: Surrogate, evidence: Evidence, parameters: Sequence[Parameter]) -> list[dict[str, Any]]:
    """The default is each parameter's prior, or else the middle of its range or its first category."""
    space, best = surrogate.space, evidence.best
    priors = space.fit({parameter.name: parameter.prior.value for parameter in parameters if parameter.prior})
    current = space.decode(np.where(space.ordered, 0.5, 0), priors)
    if not space.allows(current):
        current = next(space.allowed())
    steps, before = [], float(surrogate.predict(space.encode(current)[None])[0])
    while names := [name for name in best if name in current and identity(current[name]) != identity(best[name])]:
        # A child that a change switches on arrives with its best value.
        moves = [space.decode(np.full(len(space), 0.5), best | current | {name: best[name]}) for name in names]
        values = surrogate.predict(np.array([*map(space.encode, moves)]))
        pick = np.lexsort(np.vstack([evidence.sign * values, [not space.allows(move) for move in moves]]))[0]
        name, value = names[pick], float(values[pick])
        steps.append({"parameter": name, "from": current[name], "to": best[name], "before": before, "value": value})
        current, before = moves[pick], value
    return steps
