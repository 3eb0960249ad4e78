"""Why a study's results are as they are. Everything is read from one surrogate, evenly over the whole space."""

from typing import Any

from halvard.insight.explanations import ablation, advice, fanova
from halvard.insight.explanations.dependence import dependence
from halvard.insight.explanations.evidence import Evidence, UnexplainedError, UnknownMetricError, gather
from halvard.insight.explanations.fidelities import fidelity_correlations
from halvard.insight.explanations.formula import formula
from halvard.insight.explanations.surrogate import Surrogate
from halvard.insight.results import Results
from halvard.search.threads import on_one_thread

__all__ = ["UnknownMetricError", "explain", "fidelity_correlations", "importance"]


def explain(results: Results, metric: str | None = None) -> dict[str, Any]:
    """Of the first objective, unless another metric is named. If there is nothing to show, `note` says why."""
    return on_one_thread(lambda: _explain(results, metric or results.spec.objectives[0].metric))


def importance(results: Results, metric: str | None = None) -> dict[str, float]:
    """The `importance` of `explain` alone."""
    try:
        metric = metric or results.spec.objectives[0].metric
        return on_one_thread(lambda: fanova.shares(_fitted(results, metric)[1], results.spec.parameters))
    except UnexplainedError:
        return {}


def _fitted(results: Results, metric: str) -> tuple[Evidence, Surrogate]:
    """One trial that learned nothing can hold most of the variance, and no model predicts it once it is held out."""
    evidence = gather(results, metric)
    try:
        return evidence, Surrogate(evidence)
    except UnexplainedError:
        tamer = gather(results, metric, strictly=True)
        if tamer.diverged <= evidence.diverged:
            raise
        return tamer, Surrogate(tamer)


def _explain(results: Results, metric: str) -> dict[str, Any]:
    nothing: dict[str, Any] = {
        "metric": metric,
        "trials": 0,
        "note": None,
        "resource": None,
        "failed": 0,
        "diverged": 0,
    }
    nothing |= {"importance": {}, "interactions": None, "fit": None, "unknown": None}
    nothing |= {"ablation": [], "dependence": {}, "formula": {}, "advice": []}
    try:
        evidence, surrogate = _fitted(results, metric)
    except UnexplainedError as why:
        return nothing | {"note": str(why)}
    space, parameters = evidence.space, results.spec.parameters
    shares, best = fanova.shares(surrogate, parameters), space.encode(evidence.best)
    varied = (name for name in shares if space.counts[space.names.index(name)] > 1)
    return nothing | {
        "trials": evidence.trials,
        "resource": evidence.resource if results.spec.fidelity else None,
        "failed": sum(trial.status.phase == "Failed" for trial in results.counting),
        "diverged": evidence.diverged,
        "importance": shares,
        "interactions": max(0.0, 1 - sum(shares.values())),
        "fit": surrogate.fit,
        "unknown": surrogate.unknown,
        "ablation": ablation.path(surrogate, evidence, parameters),
        "dependence": {
            name: found for name in varied if (found := dependence(surrogate, space.names.index(name), best))
        },
        "formula": formula(surrogate, parameters) or {},
        "advice": advice.advise(results, evidence, surrogate, metric),
    }
