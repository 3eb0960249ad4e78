"""What to ask the user about their trade-offs, and what the front and their answers come to."""

import itertools
from typing import Any, Literal

import numpy as np

from halvard.api import results as stored
from halvard.api.preferences import MOST_ANSWERS, Front, can_follow
from halvard.insight.landmarks import landmarks
from halvard.insight.results import Results
from halvard.search import indicators, pareto
from halvard.search.dimensions import Array
from halvard.search.goals import Goals
from halvard.search.taste import Opinions, Scale, Taste
from halvard.search.taste.utility import measures

Kind = Literal["trade-offs", "fronts"]

FRONTS_DRAWN = 40
MOST_DRAWN_FROM = 64
MOST_ON_A_SIDE = 8
MOST_MEASURED = {2: 1000, 3: 200, 4: 64}  # points, by the number of objectives


def question(results: Results, kind: Kind = "trade-offs") -> dict[str, Front] | None:
    """The pair not yet asked whose answer would tell most. None if there is none, or the study could not follow it."""
    if kind not in ("trade-offs", "fronts"):
        raise ValueError(f"kind must be 'trade-offs' or 'fronts', not {kind!r}")
    spec, answers = results.spec, results.spec.preferences or []
    if not (can_follow(spec) and results.ranked) or len(answers) >= MOST_ANSWERS:
        return None
    losses = _losses(results)
    lines = _trade_offs(losses) if kind == "trade-offs" else _fronts(losses, len(answers))
    sides = [[_values(results, line) for line in side] for side in lines]
    asked, keys = {frozenset([_key(answer.prefer), _key(answer.over)]) for answer in answers}, [*map(_key, sides)]
    pairs = [
        (a, b)
        for a, b in itertools.combinations(range(len(sides)), 2)
        if keys[a] != keys[b] and frozenset([keys[a], keys[b]]) not in asked
    ]
    if not pairs:
        return None
    a, b = pairs[Opinions(spec, sides).information(pairs).argmax()]
    return {"a": sides[a], "b": sides[b]}


def summary(results: Results, bounds: Front | None = None) -> dict[str, Any]:
    """The indicators scale each objective between `bounds`, which are two trade-offs, or else the front's own ends.

    Only values with the same `reference` can be compared. Without a front, the indicators are empty.
    """
    spec, answers = results.spec, len(results.spec.preferences or [])
    found: dict[str, Any] = {"answers": answers, "indicators": {}, "reference": None, "favourite": None}
    found["landmarks"] = landmarks(results)
    if len(spec.objectives) == 1:
        return found | {"words": "With one objective there is no trade-off."}
    if not results.ranked:
        return found | {"words": "No trial has finished yet, so there is no front."}
    losses, signs = _losses(results), np.array(Goals(spec).signs)
    lines = pareto.front(losses)
    front = losses[lines]
    scale = Scale.of(front if bounds is None else _bounds(bounds, signs))
    found["indicators"] = measures(scale(front[pareto.spread(front, MOST_MEASURED[len(signs)])]))
    corners = {"ideal": scale.low, "point": scale.low + indicators.REFERENCE * scale.span}
    found["reference"] = {name: (signs * corner).tolist() for name, corner in corners.items()}
    if not answers:
        return found | {"words": "There are no answers yet, so no part of the front is favoured."}
    opinions = Opinions(spec)
    taste = opinions.taste()
    favourite = results.ranked[lines[taste.alone(front).argmax()]]
    values = ", ".join(f"{goal.metric} {favourite.metrics[goal.metric]:.4g}" for goal in spec.objectives)
    words = (
        f"Your favourite is likely to be trial {favourite.trial}, with {values}. {_aim(taste)}"
        f"What was learned agrees with {opinions.explained()} of {answers} answer{'s' * (answers > 1)}."
    )
    return found | {"favourite": favourite.trial, "words": words}


def _aim(taste: Taste) -> str:
    (volume, spacing, spread, r2), spreads, single = taste.grouped
    shares = {
        "hypervolume": volume,
        "even spacing": spacing,
        "a wide spread": spread + spreads.sum(),
        "R2": r2,
        "one kind of trade-off": single.sum(),
    }
    most = max(shares, key=shares.__getitem__)
    return "" if taste.is_for_one_point else f"In a front you seem to value {most} most. "


def _bounds(bounds: Front, signs: Array) -> Array:
    if [*map(len, bounds)] != [len(signs)] * 2 or not np.isfinite(bounds).all():
        raise ValueError(f"bounds must be two lists of {len(signs)} finite values: each objective's best and worst")
    return np.asarray(signs * np.array(bounds, float))


def _losses(results: Results) -> Array:
    goals = Goals(results.spec)
    return np.array([goals.losses(found.metrics) for found in results.ranked])


def _values(results: Results, line: int) -> list[float]:
    return [results.ranked[line].metrics[objective.metric] for objective in results.spec.objectives]


def _key(side: Front) -> frozenset[tuple[float, ...]]:
    return frozenset(map(tuple, side))


def _trade_offs(losses: Array) -> list[pareto.Lines]:
    front = pareto.front(losses)
    return [*np.sort(front[pareto.spread(losses[front], stored.MOST_ON_FRONT)])[:, None]]


def _fronts(losses: Array, seed: int) -> list[pareto.Lines]:
    """The fronts that the study would have had with only some of its better trials."""
    rng, better = np.random.default_rng(seed), np.empty(0, np.intp)
    while len(better) < min(MOST_DRAWN_FROM, len(losses)):
        rest = np.setdiff1d(np.arange(len(losses)), better)
        better = np.append(better, rest[pareto.front(losses[rest])])
    drawn = (rng.permutation(better)[: rng.integers(3, 4 * MOST_ON_A_SIDE)] for _ in range(FRONTS_DRAWN))
    fronts = (lines[pareto.front(losses[lines])] for lines in drawn)
    return [np.sort(rng.permutation(front)[:MOST_ON_A_SIDE]) for front in fronts if len(front) > 1]
