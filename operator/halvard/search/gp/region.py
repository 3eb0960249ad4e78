"""The part of the results that one suggestion's models see, which puts a ceiling on its cost."""

from dataclasses import dataclass

import numpy as np

from halvard.search.dimensions import Array
from halvard.search.table import Table

MOST_TRIALS = 160
NEAREST = 56
KEPT_BEST = 8
BREADTHS = (1, 1, 2, 6, 10**9)  # in units of NEAREST: mostly close by, and sometimes everywhere


@dataclass(frozen=True)
class Region:
    table: Table
    centre: Array | float = 0.5
    reach: Array | float = 1  # its width along each parameter
    breadth: int = 0  # 0: it holds every trial


def choose(table: Table, ordered: np.ndarray, leaders: np.ndarray, rng: np.random.Generator) -> Region:
    """In a long study, a sample of the trials around a leader, at a breadth that varies from trial to trial.

    Lengths and losses are measured anew within it, so the model stays sharp however closely the search has closed in.
    """
    if len(table) <= MOST_TRIALS:
        return Region(table)
    centre, breadth = table.rows[rng.choice(leaders)], BREADTHS[rng.integers(len(BREADTHS))]
    apart = np.abs(table.rows - centre)
    apart = np.where(ordered, apart, apart > 1e-9) if not ordered.all() else apart
    apart[np.isnan(apart)] = 0.25
    count = min(NEAREST * breadth, len(table))
    nearest = np.argpartition(np.einsum("ij,ij->i", apart, apart), count - 1)[:count]
    sampled = rng.permutation(nearest)[:NEAREST]
    lines = np.union1d(np.union1d(sampled, leaders[np.isin(leaders, nearest)][:KEPT_BEST]), nearest[table.active[nearest]][:32])
    reach = np.where(ordered, (3.5 * np.sqrt((apart[lines] ** 2).mean(axis=0))).clip(1e-9, 1), 1)
    return Region(table[lines], np.where(reach < 1, np.nan_to_num(centre, nan=0.5), 0.5), reach, breadth)
