"""From the scores that a search gave each option, to one design."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from halvard_tasks.architecture.choices import NONE, Design
from halvard_tasks.architecture.sharing.latency import Latency

Scores = Mapping[str, Mapping[str, float]]  # log probabilities, by choice and option
PRICES = [1.1**power for power in range(-100, 200)]  # in log probability, of taking as long as the whole target


def winner(scores: Scores, nodes: Iterable[Iterable[str]], edges: int | None, latency: Latency | None) -> Design:
    """The likeliest design. Above the latency target, time gets dearer until the design fits or is the fastest.

    Each of `nodes` keeps its `edges` strongest edges; with None, those that it prefers to keep, and at least one.
    """
    groups = [list(node) for node in nodes]
    design = _likeliest(scores, groups, edges)
    for price in PRICES:
        if latency is None or latency.of(design) <= latency.target_ms:
            break
        charged = {
            name: {key: score - price * latency.options[name][key] / latency.target_ms for key, score in row.items()}
            for name, row in scores.items()
        }
        design = _likeliest(charged, groups, edges)
    return design


def _likeliest(scores: Scores, nodes: list[list[str]], edges: int | None) -> Design:
    design = {name: max(row, key=row.__getitem__) for name, row in scores.items()}
    for node in nodes:
        # An edge that has no way to be cut, or no way to be kept, is left as it is.
        free = [name for name in node if NONE in scores[name] and len(scores[name]) > 1]
        kept = sum(design[name] != NONE for name in node if name not in free)
        best = {name: max((key for key in scores[name] if key != NONE), key=scores[name].__getitem__) for name in free}
        for name in sorted(free, key=lambda name: (edges is None and design[name] == NONE, -scores[name][best[name]])):
            keep = kept < edges if edges else not kept or design[name] != NONE
            design[name] = best[name] if keep else NONE
            kept += keep
    return design
