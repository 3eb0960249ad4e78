"""Which known tables are like a new one: by L1 distance over scaled meta-features (Feurer et al. 2015)."""

from __future__ import annotations

import math

from halvard_tasks.contract import Facts


def describe(facts: Facts) -> list[float]:
    return [
        math.log(facts["rows"]),
        math.log(facts["columns"]),
        facts["category_columns"] / facts["columns"],
        math.log1p(facts["most_categories"]),
        math.sqrt(facts["missing_share"]),
        bool(facts["classes"]),
        math.log(max(facts["classes"], 2)),
        facts["majority_share"],
        math.log1p(abs(facts["target_skew"])),
    ]


def nearest(facts: Facts, known: list[Facts]) -> list[int]:
    """Indices into `known`, nearest first. Each meta-feature is scaled by its range there."""
    own, others = describe(facts), [describe(other) for other in known]
    spans = [max(column) - min(column) or math.inf for column in zip(*others, strict=True)]
    distances = [sum(abs(a - b) / span for a, b, span in zip(own, other, spans, strict=True)) for other in others]
    return sorted(range(len(known)), key=distances.__getitem__)
