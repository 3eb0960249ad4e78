"""What to change in the study, with a JSON Patch wherever the study would accept one."""

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np

from halvard.api.base import Number
from halvard.api.parameters import Parameter
from halvard.api.validation import InvalidStudyError, check_edit, parse_spec
from halvard.insight.explanations.dependence import sweep
from halvard.insight.explanations.evidence import Evidence
from halvard.insight.explanations.fidelities import fidelity_correlations
from halvard.insight.explanations.surrogate import Surrogate
from halvard.insight.explanations.words import brief
from halvard.insight.results import MUCH_UNKNOWN, Results
from halvard.search.dimensions import Array

Advice = dict[str, Any]

EDGE = 0.03  # of a range
NEGLIGIBLE = 0.005  # of the variance
SURE_TRIALS = 5  # for each parameter, to call one idle
WEAK_CORRELATION, FEWEST_PAIRS = 0.3, 6


def advise(results: Results, evidence: Evidence, surrogate: Surrogate, metric: str) -> list[Advice]:
    found = [*_about_fidelity(results, metric)]
    space, best = surrogate.space, surrogate.space.encode(evidence.best)
    losses = evidence.sign * evidence.values[evidence.depths == 0]
    stakes = np.quantile(losses, 0.25) - losses.min()  # what tells the good trials apart
    sure = surrogate.unknown <= MUCH_UNKNOWN and evidence.trials >= SURE_TRIALS * len(space)
    for column, parameter in enumerate(results.spec.parameters):
        if parameter.name not in evidence.best or space.counts[column] < 2:
            continue
        grid = np.unique(space.dimensions[column].snap(np.linspace(0, 1, 11)))
        through_best = sweep(space, np.nan_to_num(best, nan=0.5)[None], column, grid)[:, 0]
        curve = evidence.sign * surrogate.predict(through_best)
        if surrogate.total_effects[column] >= NEGLIGIBLE:
            found += _about_bound(results, column, evidence, curve, metric)
        elif sure and np.ptp(curve) <= max(stakes / 2, 0.01 * surrogate.unit):
            found += _about_idle(results, column, evidence, metric)
    return found


def _about_bound(results: Results, column: int, evidence: Evidence, curve: Array, metric: str) -> Iterator[Advice]:
    parameter, axis = results.spec.parameters[column], evidence.space.dimensions[column]
    if not parameter.numeric or axis.count < 3:
        return
    value = evidence.best[parameter.name]
    for field, end, improving in (("min", 0, curve[0] < curve[1]), ("max", 1, curve[-1] < curve[-2])):
        near = value == axis.value(end) or abs(axis.position(value) - end) <= EDGE
        if near and improving and (wider := _widened(parameter, field)) is not None:
            text = (
                f"The best {parameter.name}, {brief(value)}, is at the {'top' if end else 'bottom'} of its range, and "
                f"results still improve there. If the program allows it, move {field} to {brief(wider)}."
            )
            if others := [goal.metric for goal in results.spec.objectives if goal.metric != metric]:
                text += f" That is for {metric} alone, and may cost {' or '.join(others)}."
            yield {"kind": "bound", "parameter": parameter.name, "text": text} | _patch(results, column, {field: wider})


def _widened(parameter: Parameter, field: str) -> Number | None:
    """By half the range, or tenfold on a log scale. It never reaches 0 or 1, where values often stop making sense."""
    low, high = Decimal(str(parameter.min)), Decimal(str(parameter.max))
    end, way = (low, -1) if field == "min" else (high, 1)
    move = abs(end * Decimal(10) ** way - end) if parameter.log else (high - low) / 2
    for wall in (0,) if parameter.type == "int" else (0, 1):
        if 0 <= (gap := way * (wall - end)) <= move and not (wall == 1 and field == "min" and gap):
            move = gap / 2
    if not parameter.continuous:
        step = Decimal(str(parameter.step or 1))
        move = move // step * step  # whole steps, so that the trials so far still fit
    return (int if parameter.type == "int" else float)(end + way * move) if move else None


def _about_idle(results: Results, column: int, evidence: Evidence, metric: str) -> Iterator[Advice]:
    parameter = results.spec.parameters[column]
    if results.spec.constraints or [each.metric for each in results.spec.objectives] != [metric]:
        return  # it may matter to another metric
    value = evidence.best[parameter.name]
    text = (
        f"{parameter.name} makes almost no difference to {metric}, alone or with others. Fix it at {brief(value)} for "
        "the next study; in this one, that would set aside the trials with other values."
    )
    changes: dict[str, Any] = {"min": value, "max": value} if parameter.numeric else {"values": [value]}
    changes |= {"prior": None} if parameter.prior else {}
    yield {"kind": "unimportant", "parameter": parameter.name, "text": text} | _patch(results, column, changes)


def _about_fidelity(results: Results, metric: str) -> Iterator[Advice]:
    rungs, fidelity = fidelity_correlations(results, metric), results.spec.fidelity
    if not fidelity or not rungs or not _misleads(lowest := rungs[0]):
        return
    least = next((rung["resource"] for rung in rungs if rung["correlation"] >= 0.5), lowest["against"])
    text = (
        f"Results at {fidelity.name} {brief(lowest['resource'])} mislead: their rank correlation with those at "
        f"{brief(lowest['against'])} is {lowest['correlation']:.2f}, over {lowest['trials']} trials. "
        f"Raise fidelity.min to {brief(least)}, which starts a new revision."
    )
    yield {"kind": "fidelity", "text": text} | _patch(results, None, {"min": least})


def _misleads(rung: dict[str, Any]) -> bool:
    """Whether the correlation is weak with 95% confidence, by Fisher's transform."""
    if rung["trials"] < FEWEST_PAIRS:
        return False
    return bool(rung["correlation"] < math.tanh(math.atanh(WEAK_CORRELATION) - 1.645 / math.sqrt(rung["trials"] - 3)))


def _patch(results: Results, column: int | None, changes: dict[str, Any]) -> Advice:
    """For one parameter, or else the fidelity. A change to None removes the field."""
    if results.study.spec.task:  # it owns both
        return {}
    spec = results.study.spec.dump()
    owner, path = (
        (spec["fidelity"], "fidelity") if column is None else (spec["parameters"][column], f"parameters/{column}")
    )
    # The test makes it fail, and not hit another parameter, if the list has been edited since.
    patch = [{"op": "test", "path": f"/spec/{path}/name", "value": owner["name"]}]
    for field, value in changes.items():
        if value is None:
            del owner[field]
            patch.append({"op": "remove", "path": f"/spec/{path}/{field}"})
        else:
            owner[field] = value
            patch.append({"op": "add", "path": f"/spec/{path}/{field}", "value": value})
    try:
        check_edit(results.study, parse_spec(spec))
    except InvalidStudyError:
        return {}
    return {"patch": patch}
