"""Stops a study once the most that it could still gain is below the noise (Makarova 2022).

The bound is the gap between the best trial's pessimistic value and the most optimistic one anywhere, by a Gaussian
process on the better half of the finished trials.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from halvard.api.spec import StudySpec
from halvard.search import acquisition
from halvard.search.dimensions import Array
from halvard.search.gp.model import Modeller
from halvard.search.gp.region import MOST_RESULTS, Region
from halvard.search.history import History
from halvard.search.space import Space
from halvard.search.table import Table

FEWEST_RESULTS = 20
INTERVAL = 5  # trials between checks


def homework(spec: StudySpec, history: History) -> Callable[[], bool] | None:
    """The check, if one is due. It may run in another thread."""
    wanted = spec.budget.until_converged
    if not wanted or len(history.finished) < FEWEST_RESULTS or len(history) % INTERVAL:
        return None
    table, tolerance = history.table(), wanted.tolerance or history.noise()

    def converged() -> bool:
        gain, noise = likely_gain(history.space, table, np.random.default_rng([spec.search.seed, len(table)]))
        return gain <= (tolerance or noise)

    return converged


def likely_gain(space: Space, table: Table, rng: np.random.Generator) -> tuple[float, float]:
    """The bound, and the noise that the model sees, both in the objective's own units."""
    table = replace(table, losses=table.losses[:, -1:])
    ranked = table.ranked()
    better = table[ranked[: min(max(FEWEST_RESULTS, len(ranked) // 2), MOST_RESULTS)]]
    model = Modeller(space, []).fit(None, Region(better, better.rows[:5], 1), lambda part: part.losses[:, :, 0])
    assert model
    if not np.ptp(better.losses):
        return 0, 0
    beta = 0.4 * math.log(len(space) * len(ranked) ** 2 * math.pi**2 / 0.6)

    def optimism(rows: Array) -> Array:
        return acquisition.confidence_bound(*model.predict(rows), beta)

    pool = np.vstack([rng.random((256, len(space))), acquisition.neighbours(space, better.rows[:5], 128, rng)])
    hopeful = space.canonical(acquisition.climb(space, optimism, pool, rng, 3)[:1])
    mean, deviation = model.predict(better.rows)
    gain = (mean + math.sqrt(beta) * deviation).min() + optimism(np.vstack([hopeful, better.rows])).max()
    return float(gain * model.unit), model.posterior.noise * model.unit
