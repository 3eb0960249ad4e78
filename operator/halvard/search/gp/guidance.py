"""How much a setting is wanted by a user with a taste: the expected gain in the utility of the study's front."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy.special import ndtri

from halvard.search.dimensions import Array
from halvard.search.gp.model import Model
from halvard.search.table import Table
from halvard.search.taste import Taste

DRAWS = 32
MOST_OPEN = 256
HYPERVOLUME = 1e-5  # its say, which only counts where no draw gains anything
HARM = 50  # how fast a setting is less wanted, the more utility it is expected to cost


def utility_gain(
    taste: Taste,
    table: Table,
    models: Sequence[tuple[Model, Callable[[Array], Array]]],
    rung: int,
    boldness: float,
    hypervolume_gain: Callable[[Array], Array],
) -> Callable[[Array], Array]:
    """Each objective has a model, and a function that turns its values back into losses."""

    def losses(values: Array) -> Array:
        return np.column_stack([undo(own) for own, (_, undo) in zip(values.T, models, strict=True)])

    # A trial with no full result yet stands where it is expected to end, so that no other is sent after it.
    feasible = table.violations == 0
    finished = table.known[:, -1] & feasible
    open_lines = np.flatnonzero((table.known.any(axis=1) | table.active) & feasible & ~finished)[-MOST_OPEN:]
    expected = losses(np.column_stack([model.mean(table.rows[open_lines]) for model, _ in models]))
    gains = taste.gains(np.vstack([table.losses[finished, -1], expected]))

    def gain(rows: Array) -> Array:
        means, deviations = np.transpose([model.predict(rows, rung) for model, _ in models], (1, 2, 0))
        drawn = means[:, None] + boldness * deviations[:, None] * _draws(len(models))
        mean = gains(losses(drawn.reshape(-1, len(models)))).reshape(len(rows), DRAWS).mean(axis=1)
        with np.errstate(divide="ignore"):
            wanted = np.logaddexp(np.log(mean.clip(0)), np.log(HYPERVOLUME) + hypervolume_gain(rows))
        return np.asarray(wanted + HARM * mean.clip(max=0))

    return gain


@cache
def _draws(objectives: int) -> Array:
    """A Latin hypercube. It is the same for every setting, or luck would decide between them."""
    quantiles = ndtri((np.arange(DRAWS) + 0.5) / DRAWS)
    return np.random.default_rng(0).permuted(np.tile(quantiles, (objectives, 1)), axis=1).T
