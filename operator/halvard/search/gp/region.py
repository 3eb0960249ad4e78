"""The part of the results that one suggestion's models see, which puts a ceiling on its cost."""

from dataclasses import dataclass

import numpy as np

from halvard.search.dimensions import Array
from halvard.search.pareto import Lines
from halvard.search.space import Space
from halvard.search.table import Table

MOST_RESULTS = 200
MOST_TRIALS = 160  # at or above the rung in question, before the search turns local
NEAREST = 56
MOST_RUNNING = 32
BREADTHS = (1, 1, 2, 6, 10**9)  # in units of NEAREST: mostly close by, and sometimes everywhere


@dataclass(frozen=True)
class Region:
    table: Table
    leaders: Array  # the rows to search around
    results: int  # in the whole study
    centre: Array | float = 0.5
    reach: Array | float = 1  # its width along each parameter
    breadth: int = 0  # 0: it holds every trial


def choose(space: Space, table: Table, leaders: Lines, rung: int, rng: np.random.Generator) -> Region:
    """In a long study, a sample of the trials around one leader, at a breadth that varies from trial to trial.

    Lengths and losses are measured anew within it, so the model stays sharp however far the search has closed in.
    """
    results = int(table.known.sum() + table.failed.sum())
    relevant = table.known[:, rung:].any(axis=1) | table.failed
    if relevant.sum() <= MOST_TRIALS:
        # Beyond the ceiling, the oldest of those that stopped lowest are left out.
        heights = (table.known * np.arange(1, table.known.shape[1] + 1)).max(axis=1)
        kept = np.argsort(np.where(relevant | table.active, np.inf, heights), kind="stable")[-MOST_RESULTS:]
        return Region(table[np.sort(kept)], table.rows[leaders], results)
    leader = rng.choice(leaders) if table.losses.shape[2] > 1 else leaders[0]
    centre, breadth = table.rows[leader], BREADTHS[rng.integers(len(BREADTHS))]
    apart = np.abs(table.rows - centre)
    apart[:, ~space.ordered] = np.ceil(apart[:, ~space.ordered])
    apart[np.isnan(apart)] = 0.25
    count = min(NEAREST * breadth, relevant.sum())
    distances = np.where(relevant | table.active, np.einsum("ij,ij->i", apart, apart), np.inf)
    nearest = np.argpartition(distances, count - 1)[:count]
    running = nearest[table.active[nearest]][:MOST_RUNNING]
    lines = np.unique(np.concatenate([[leader], rng.permutation(nearest)[:NEAREST], running]))
    reach = np.where(space.ordered, (3.5 * np.sqrt((apart[lines] ** 2).mean(axis=0))).clip(1e-9, 1), 1)
    middle = np.where(reach < 1, np.nan_to_num(centre, nan=0.5), 0.5)
    return Region(table[lines], centre[None], results, middle, reach, breadth)
