"""What the user is told: of the data, and of the model."""

from __future__ import annotations

from collections import Counter
from typing import Any

from halvard_tasks.contract import Facts
from halvard_tasks.tabular import costs
from halvard_tasks.tabular.assembly import Ensemble
from halvard_tasks.tabular.store import Result
from halvard_tasks.tabular.survey import Rest, Table


def introduction(table: Table, rest: Rest) -> str:
    kind = f"one of {table.classes} classes" if table.classes else "a number"
    return (
        f"Predicting {rest.target}, {kind}, from {len(table.kinds)} columns of {len(table.y):,} rows, "
        f"with {_validation(table)}. {len(rest.test):,} more rows are kept for the test."
    )


def summary(table: Table, ensemble: Ensemble, results: list[Result], found: Facts) -> str:
    shares = dict[str, float]()
    for weight, result in ensemble.members:
        shares[result.params["model"]] = shares.get(result.params["model"], 0) + weight
    mix = ", ".join(f"{name} {share:.0%}" for name, share in Counter(shares).most_common())
    test = f", and {found['test_loss']:.5g} on {found['test_rows']:,.0f} test rows" if "test_loss" in found else ""
    lines = [
        f"An ensemble of {len(ensemble.members)} out of {len(results)} models: {mix}.",
        f"Its {_loss(table)} is {found['validation_loss']:.5g} in validation{test}.",
    ]
    if "energy_j" in found:
        lines.append(
            f"It takes {found['model_mb']:.3g} MB, and 1,000 rows take {found['inference_ms']:.3g} ms "
            f"and {found['energy_j']:.3g} J ({costs.energy_source()})."
        )
    if "fairness_gap" in found:
        lines.append(f"Its demographic parity gap is {found['fairness_gap']:.3g} in validation.")
    return "\n".join(lines)


def full(
    table: Table, rest: Rest, ensemble: Ensemble, results: list[Result], found: Facts, limits: Facts
) -> dict[str, Any]:
    weights = {result.number: weight for weight, result in ensemble.members}
    return {
        "task": "tabular",
        "target": rest.target,
        "problem": "classification" if table.classes else "regression",
        "loss": _loss(table),
        "validation": _validation(table),
        "columns": table.kinds,
        "notes": rest.notes,
        "limits": limits,
        **({"energy": costs.energy_source()} if "energy_j" in found else {}),
        "scores": found,
        "members": [{"trial": r.number, "weight": weight, "params": r.params} for weight, r in ensemble.members],
        "leaderboard": [
            {"trial": r.number, "model": r.params["model"], **r.metrics}
            | {"weight": weights.get(r.number, 0.0), "seconds": round(r.seconds, 2)}
            for r in results
        ],
    }


def _loss(table: Table) -> str:
    return "log loss" if table.classes else "RMSE"


def _validation(table: Table) -> str:
    count = len(table.folds)
    return ("a holdout" if count == 1 else f"{count}-fold cross-validation") + (" by time" if table.timed else "")
