"""A study's explanation, in plain words."""

import json
from collections.abc import Iterator
from typing import Any

from halvard.api.spec import StudySpec
from halvard.cli.errors import BadInputError
from halvard.cli.terminal import Terminal
from halvard.cli.text import pairs, short, single_line
from halvard.insight import energy, explanations, preferences
from halvard.insight.results import MUCH_UNKNOWN, Results

MOST_LINES = 10
VISIBLE = 0.01  # a share of the variance


def explain(results: Results, metric: str | None, output: str) -> None:
    try:
        found = explanations.explain(results, metric)
    except explanations.UnknownMetricError as error:
        raise BadInputError(f"--metric: {error}") from error
    found["fidelities"] = explanations.fidelity_correlations(results, metric)
    found["energy"] = energy.summary(results)
    if len(results.spec.objectives) > 1:
        found["preferences"] = preferences.summary(results)
    if output == "json":
        print(json.dumps(found, indent=2))
        return
    terminal = Terminal()
    terminal.say(single_line(found["note"] or " ".join(_basis(results.spec, found))))
    for title, lines in _sections(results.spec, found).items():
        if lines:
            terminal.say(f"\n{title}", "bold")
            for line in lines:
                terminal.say(f"  {single_line(line)}")


def _basis(spec: StudySpec, found: dict[str, Any]) -> Iterator[str]:
    at = f" at {spec.fidelity.name} {short(found['resource'])}" if spec.fidelity else ""
    yield f"This explains {found['metric']}{at} from {found['trials']:,} trials,"
    yield f"by a model that predicts {found['fit']:.0%} of the variation in held-out trials."
    if found["failed"]:
        yield f"Failed trials ({found['failed']:,}) are left out."
    if found["diverged"]:
        yield f"Trials that blew up ({found['diverged']:,}) count as the worst of the rest."
    if found["unknown"] >= MUCH_UNKNOWN:
        yield f"Take it as rough: the trials leave {found['unknown']:.0%} or more of the variation unknown."


def _sections(spec: StudySpec, found: dict[str, Any]) -> dict[str, list[str]]:
    return {
        "What matters, as a share of the variation over the whole space": [*_importance(found)],
        "From the default setting to the best, as predicted": [
            f"{step['parameter']} from {short(step['from'], 4)} to {short(step['to'], 4)} takes {found['metric']} "
            f"from {short(step['before'], 4)} to {short(step['value'], 4)}."
            for step in found["ablation"][:MOST_LINES]
        ],
        "As a formula": [*_formula(found)],
        "Short runs": [
            f"Results at {spec.fidelity.name} {short(rung['resource'])} have a rank correlation of "
            f"{rung['correlation']:.2f} with those at {short(rung['against'])}, over {rung['trials']:,} trials."
            for rung in found["fidelities"][:MOST_LINES]
            if spec.fidelity
        ],
        "Advice": [each["text"] for each in found["advice"]],
        "Trade-offs": [*_trade_offs(found)],
        "Energy": found["energy"]["words"],
    }


def _importance(found: dict[str, Any]) -> Iterator[str]:
    shares = found["importance"]
    shown = [name for name in shares if shares[name] >= VISIBLE and name in found["dependence"]][:MOST_LINES]
    for name in shown:
        points = [*zip(found["dependence"][name]["mean"], found["dependence"][name]["grid"], strict=True)]
        ends = (pick(points, key=lambda point: point[0]) for pick in (min, max))
        low, high = (f"{short(mean, 3)} at {short(value, 3)}" for mean, value in ends)
        yield f"{name}: {shares[name]:.0%}. On average {found['metric']} goes from {low} to {high}."
    if rest := [name for name in shares if name not in shown]:
        yield f"{', '.join(rest)}: {sum(shares[name] for name in rest):.0%}{' in all' * (len(rest) > 1)}."
    if shares:
        yield f"Parameters acting together: {found['interactions']:.0%}."


def _trade_offs(found: dict[str, Any]) -> Iterator[str]:
    if summary := found.get("preferences"):
        for each in summary["landmarks"]:
            values, settings = pairs(each["metrics"]), pairs(each["params"], 3)
            yield f"{each['role']}: trial {each['trial']}, with {values}, at {settings}."
        yield summary["words"]


def _formula(found: dict[str, Any]) -> Iterator[str]:
    if formula := found["formula"]:
        yield f"{found['metric']} = {formula['text']}"
        yield (
            f"On held-out settings it is typically {short(formula['error'], 2)} from the model, "
            f"and accounts for {max(formula['fit'], 0):.0%} of its variation."
        )
