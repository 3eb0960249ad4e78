"""The choices about the search itself, from the survey's facts and the means. Only the standard library is used."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from halvard_tasks.contract import Facts, Means, Params
from halvard_tasks.meta.advice import Advice
from halvard_tasks.meta.knowledge import shipped
from halvard_tasks.tabular.starters import DEEPER, MANY_ROWS, setting, starters

STAGES = 5


@dataclass(frozen=True)
class Plan:
    folds: int  # a multiple of STAGES, or 1 for a holdout
    models: list[str]
    features: list[str]
    first: list[Params]
    rounds: int  # of ensemble selection; 1 keeps the best trial alone
    reserve: float  # seconds for the finish


def plan(task: dict[str, Any], facts: Facts, means: Means) -> Plan:
    """The survey and the operator each call this, and must get the same answer."""
    rows, seconds = facts["rows"], means.seconds or math.inf
    cells = rows * (facts["columns"] + 10) * (facts["classes"] if facts["classes"] > 2 else 1)
    load = cells / min(seconds, 3600)  # one core boosts through a table of some 300,000 cells in a second
    validation = task.get("validation", "auto")
    holdout = validation == "holdout" or (validation == "auto" and load > 40_000)
    models = ["lightgbm", "linear", "mlp"]
    if load < 40_000:
        models += ["extra_trees", "random_forest"]
    if rows <= 10_000:
        models += ["svm", "knn"]
    if seconds >= 300 and means.seconds and load < 10_000 and facts.get("torch"):
        models += ["net"]
    features = ["none", "nonlinear", "transforms", "selection"] if load < 3000 else ["none"]
    folds = 2 * STAGES if means.seconds and load < 1000 and rows < 5000 else STAGES  # few rows are all needed
    advice = Advice(shipped(), facts, means, folds=1 if holdout else folds)
    advised = advice.models(models) + ["mlp"] * (not advice.strategy.quick)  # it learns much even if stopped early
    first = [setting(str(told["model"])) | told for told in advice.first(starters(facts))]
    if 2000 < rows <= MANY_ROWS and not means.limits:  # too many to get far down a list that small tables have ordered
        first[1:1] = DEEPER
    testing = max(facts["test_rows"] * 2e-5, min(facts["test_rows"] * 1e-3, seconds * 0.05))
    return Plan(
        folds=folds if validation == "cv" else advice.folds,
        models=task.get("models") or [model for model in models if model in advised],
        features=features,
        first=first,
        rounds=40 if advice.strategy.ensemble else 1,
        reserve=0.5 + min(seconds, 3600) * 0.015 + testing + bool(means.limits),
    )
