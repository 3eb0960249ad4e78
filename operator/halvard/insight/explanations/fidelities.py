"""How well short runs predict long ones."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from halvard.insight.explanations.evidence import by_resource
from halvard.insight.results import Results

FEWEST_PAIRS = 4


def fidelity_correlations(results: Results, metric: str | None = None) -> list[dict[str, Any]]:
    """Spearman's correlation of each rung with the highest that a few trials have reached, among those trials."""
    spec = results.spec
    if spec.fidelity is None:
        return []
    curves = [by_resource(spec, trial, metric or spec.objectives[0].metric) for trial in results.counting]
    counts = Counter(resource for curve in curves for resource in curve)
    levels, found = sorted(level for level, count in counts.items() if count >= FEWEST_PAIRS), []
    for level in levels[:-1]:
        pairs = np.array([(curve[level], curve[levels[-1]]) for curve in curves if {level, levels[-1]} <= curve.keys()])
        if len(pairs) >= FEWEST_PAIRS and (pairs != pairs[0]).any(axis=0).all():
            correlation = float(spearmanr(*pairs.T).statistic)
            found.append({"resource": level, "against": levels[-1], "correlation": correlation, "trials": len(pairs)})
    return found
