"""All that the model is told of a study: its aims, its space and a few results. No log, command or name is in it."""

import json
import math
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import Any

from halvard.api.base import Params
from halvard.api.parameters import Parameter
from halvard.api.spec import StudySpec
from halvard.language.client import LanguageError
from halvard.search import Search
from halvard.search.record import Record

MAX_CHARACTERS = 16_000  # of the problem, and again of the results
SHOWN = 10  # of the best trials, and again of the latest
ROLE = "You tune hyperparameters. Reply with one JSON object that gives a value for each parameter, and nothing else."
QUESTION = "Propose a new setting that is within the ranges, has not been tried, and is likely to do best."


def messages(search: Search) -> list[dict[str, str]]:
    results = _results(search)
    parts = [problem(search.spec), *(["\n".join(["Tried so far:", *results])] if results else []), QUESTION]
    return [{"role": "system", "content": ROLE}, {"role": "user", "content": "\n\n".join(parts)}]


def schema(spec: StudySpec) -> dict[str, Any]:
    """Asks for inactive parameters too, as few servers can follow conditions."""
    properties = {parameter.name: _node(parameter) for parameter in spec.parameters}
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def problem(spec: StudySpec) -> str:
    if len(text := "\n".join(_statement(spec))) > MAX_CHARACTERS:
        raise LanguageError(
            f"The study takes {len(text):,} characters to describe, and a language model is sent at most "
            f"{MAX_CHARACTERS:,}; give it fewer parameters or values, or use another sampler."
        )
    return text


def _node(parameter: Parameter) -> dict[str, Any]:
    if not parameter.numeric:
        return {"enum": parameter.values}
    kind, name = (int, "integer") if parameter.type == "int" else (float, "number")
    low, high = map(kind, parameter.landmarks)
    return {"type": name, "minimum": low, "maximum": high}


def _statement(spec: StudySpec) -> Iterator[str]:
    if spec.llm and spec.llm.description:
        yield spec.llm.description
    yield f"Goal: {' and '.join(f'{each.direction} {each.metric}' for each in spec.objectives)}."
    for limit in spec.constraints or []:
        bounds = (("at least", limit.min), ("at most", limit.max))
        yield f"Keep {limit.metric} {' and '.join(f'{words} {at}' for words, at in bounds if at is not None)}."
    if spec.fidelity:
        yield f"A full training reaches {spec.fidelity.name} {spec.fidelity.max}. Poor trials are stopped earlier."
    yield "Parameters:"
    yield from (f"- {parameter.name}: {', '.join(_traits(parameter))}" for parameter in spec.parameters)
    yield from (f"Forbidden together: {json.dumps(rule.dump())}" for rule in spec.forbidden or [])


def _traits(parameter: Parameter) -> Iterator[str]:
    if parameter.numeric:
        yield f"{'an integer' if parameter.type == 'int' else 'a number'} from {parameter.min} to {parameter.max}"
    else:
        yield f"one of {json.dumps(parameter.values)}"
    if parameter.log:
        yield "on a log scale"
    if parameter.step:
        yield f"in steps of {parameter.step}"
    if parameter.when:
        yield f"used only when {json.dumps(parameter.when)}"
    if parameter.prior:
        yield f"believed best near {json.dumps(parameter.prior.value)}"


def shown(search: Search) -> list[Record]:
    """The best trials, or some from all along the front, and then the latest."""
    history = search.history
    leaders = list(islice(history.finished, SHOWN))
    if len(search.spec.objectives) > 1 and (front := search.front):
        leaders = [each.trial for each in front[:: math.ceil(len(front) / SHOWN)]]
    return [history.records[number] for number in [*leaders, *islice(reversed(history.records), SHOWN)]]


def _results(search: Search) -> list[str]:
    """In the order of the trials, so that a server can reuse its work on the last question."""
    lines = {trial.number: _line(trial, search) for trial in shown(search)}
    sizes = accumulate(len(line) + 1 for line in lines.values())
    return [lines[n] for n in sorted(n for n, size in zip(lines, sizes, strict=True) if size <= MAX_CHARACTERS)]


def _line(trial: Record, search: Search) -> str:
    metrics, fidelity = search.history.goals.tracked(trial.metrics), search.spec.fidelity
    outcome = [f"{name} {value:.5g}" for name, value in metrics.items()]
    if trial.phase != "Succeeded":
        reached = f" at {fidelity.name} {trial.resource}" if fidelity and trial.resource else ""
        outcome.append(trial.phase.lower() + reached)
    return f"{json.dumps(rounded(trial.params, search.spec))} -> {', '.join(outcome)}"


def rounded(params: Params, spec: StudySpec) -> Params:
    """A setting as the model sees it: with enough digits to tell apart a thousandth of each range."""
    short = dict(params)
    for parameter in spec.parameters:
        if parameter.continuous and parameter.name in params:
            value, (low, high) = float(params[parameter.name]), map(float, parameter.landmarks)
            scale = min(value, high - low) if parameter.log else high - low
            short[parameter.name] = round(value, 3 - math.floor(math.log10(scale)))
    return short
