"""Asks a language model for better ranges, priors and an objective. It gives numbers and picks from lists, no more."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

from halvard.api.base import Number
from halvard.drafting.draft import Draft, Tuned
from halvard.drafting.metrics import Direction, Metric
from halvard.drafting.options import Option
from halvard.drafting.ranges import Range
from halvard.drafting.script import is_number
from halvard.language.client import Endpoint, LanguageError, ask, json_in

REACH = 10  # how many times beyond the plain draft's bounds a model's may lie
DIRECTIONS: dict[str, Direction] = {"lower": "minimize", "higher": "maximize"}

_TASK = (
    "You plan a hyperparameter search for a training script. You get its numeric options, each with its default and a "
    "rough range, and the metrics that it prints. For each option give the range worth searching, which must hold the "
    "default, and the value in it that is likely to be best. Pick the metric that best measures how well the model "
    'generalises. Reply with JSON alone: {"parameters": {NAME: {"min": ..., "max": ..., "best_value": ...}}, '
    '"objective": {"metric": ..., "better": "lower" or "higher"}}'
)


class _RefusedError(Exception):
    """Says why, and never quotes the reply."""


async def refined(draft: Draft, endpoint: Endpoint) -> Draft:
    """What is wrong in the reply stays as it was, with a note."""
    try:
        messages = [{"role": "system", "content": _TASK}, {"role": "user", "content": json.dumps(_facts(draft))}]
        reply = json_in(await ask(endpoint, messages, _schema(draft), temperature=0))
    except LanguageError as error:
        return replace(draft, notes=[*draft.notes, f"{error} This is the draft without it."])
    return amended(draft, reply)


def amended(draft: Draft, reply: dict[str, Any]) -> Draft:
    draft = replace(draft, tuned=list(draft.tuned), notes=list(draft.notes))

    @contextmanager
    def unless_refused(what: str) -> Iterator[None]:
        try:
            yield
        except _RefusedError as error:
            draft.notes.append(f"the language model's {what} is not used: {error}")

    for index, tuned in enumerate(draft.tuned):
        option, found = tuned.option, tuned.range
        if found is None:
            continue
        with unless_refused(f"range for {option.name}"):
            fields = _part(_part(reply, "parameters"), option.name)
            found = _bounded(option, found, fields.get("min"), fields.get("max"))
            with unless_refused(f"prior for {option.name}"):
                found = _with_prior(option, found, fields.get("best_value"))
        if found != tuned.range:
            draft.tuned[index] = Tuned(option, found, "the language model's guess")
    if draft.metrics:
        with unless_refused("objective"):
            draft.objective = _objective(draft, _part(reply, "objective"))
    return draft


def _facts(draft: Draft) -> dict[str, Any]:
    """All that is sent of the script: names and numbers."""
    options = {
        each.option.name: {
            "default": each.option.default if is_number(each.option.default) else None,
            "min": each.range.low,
            "max": each.range.high,
        }
        for each in draft.tuned
        if each.range
    }
    return {"options": options, "metrics": [metric.name for metric in draft.metrics]}


def _schema(draft: Draft) -> dict[str, Any]:
    def record(**fields: Any) -> dict[str, Any]:
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}

    def numbers(option: Option) -> dict[str, Any]:
        number = {"type": "integer" if option.kind == "int" else "number"}
        return record(min=number, max=number, best_value=number)

    parts = {"parameters": record(**{each.option.name: numbers(each.option) for each in draft.tuned if each.range})}
    if names := [metric.name for metric in draft.metrics]:
        parts["objective"] = record(metric={"enum": names}, better={"enum": list(DIRECTIONS)})
    return record(**parts)


def _part(reply: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(part := reply.get(name), dict):
        raise _RefusedError("the reply has none")
    return part


def _number(option: Option, value: Any) -> Number:
    if not is_number(value):
        raise _RefusedError("it is not a number")
    if option.kind == "int" and value != int(value):
        raise _RefusedError("the option takes whole numbers")
    return int(value) if option.kind == "int" else cast(Number, value)


def _bounded(option: Option, plain: Range, low: Any, high: Any) -> Range:
    found = replace(plain, low=_number(option, low), high=_number(option, high))
    if not low < high:
        raise _RefusedError("min is not below max")
    if not (low >= plain.low / REACH and high <= min(plain.high * REACH, plain.ceiling)):
        raise _RefusedError("it goes too far beyond the usual")
    if plain.prior is not None and not low <= plain.prior <= high:
        raise _RefusedError("it leaves out the script's default")
    if found.scale == "doubling" and len(found.doublings(option)) < 2:
        raise _RefusedError("it holds no double or half of the default")
    return found


def _with_prior(option: Option, found: Range, value: Any) -> Range:
    prior = _number(option, value)
    if not found.low <= prior <= found.high:
        raise _RefusedError("it lies outside the range")
    if found.scale == "doubling":
        prior = min(found.doublings(option), key=lambda size: abs(size - value))
    return replace(found, prior=prior)


def _objective(draft: Draft, reply: dict[str, Any]) -> Metric:
    metric = next((metric for metric in draft.metrics if metric.name == reply.get("metric")), None)
    if metric is None:
        raise _RefusedError("the script prints no such metric")
    direction = DIRECTIONS.get(str(reply.get("better")))
    if direction is None or metric.direction not in (None, direction):
        raise _RefusedError("its direction is wrong")
    if metric == draft.objective:
        return metric
    return replace(metric, direction=direction, origin=f"the language model chose it, and {metric.origin}")
