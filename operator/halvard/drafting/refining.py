"""Asks a language model for better ranges, priors and an objective. It gives numbers and picks from lists, no more."""

import json
from dataclasses import replace
from typing import Any

from halvard.drafting.draft import Draft, Tuned
from halvard.drafting.metrics import Metric
from halvard.drafting.options import Option
from halvard.drafting.ranges import Range
from halvard.drafting.script import is_number
from halvard.language.client import Endpoint, LanguageError, ask, json_in

REACH = 10  # how many times beyond the plain draft's bounds a model's may lie
DIRECTIONS = ("minimize", "maximize")

_TASK = (
    "You plan a hyperparameter search for a training script. You get its numeric options, each with its default and a "
    "rough range, and the metrics that it prints. For each option give the range worth searching (min and max), which "
    "must hold the default, and the likeliest best value (prior). Pick the metric that best measures how well the "
    'model generalises. Reply with JSON alone: {"parameters": {NAME: {"min": ..., "max": ..., "prior": ...}}, '
    '"objective": {"metric": ..., "direction": "minimize" or "maximize"}}'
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
    for index, tuned in enumerate(draft.tuned):
        try:
            if tuned.range:
                found = _range(tuned.option, tuned.range, _part(_part(reply, "parameters"), tuned.option.name))
                if found != tuned.range:
                    draft.tuned[index] = Tuned(tuned.option, found, "the language model's guess")
        except _RefusedError as error:
            draft.notes.append(f"the language model's range for {tuned.option.name} is not used: {error}")
    try:
        if draft.metrics:
            draft.objective = _objective(draft, _part(reply, "objective"))
    except _RefusedError as error:
        draft.notes.append(f"the language model's objective is not used: {error}")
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
        return record(min=number, max=number, prior=number)

    parts = {"parameters": record(**{each.option.name: numbers(each.option) for each in draft.tuned if each.range})}
    if names := [metric.name for metric in draft.metrics]:
        parts["objective"] = record(metric={"enum": names}, direction={"enum": list(DIRECTIONS)})
    return record(**parts)


def _part(reply: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(part := reply.get(name), dict):
        raise _RefusedError("the reply has none")
    return part


def _range(option: Option, plain: Range, reply: dict[str, Any]) -> Range:
    numbers = [reply.get(name, "") for name in ("min", "max", "prior")]
    if not all(map(is_number, numbers)):
        raise _RefusedError("min, max and prior must be numbers")
    low, high, prior = numbers
    if not (low <= prior <= high and low < high):
        raise _RefusedError("min, prior and max are out of order")
    if not (low >= plain.low / REACH and high <= min(plain.high * REACH, plain.ceiling)):
        raise _RefusedError("it goes too far beyond the usual")
    if plain.prior is not None and not low <= plain.prior <= high:
        raise _RefusedError("it leaves out the script's default")
    if option.kind == "int":
        if any(number != int(number) for number in numbers):
            raise _RefusedError("the option takes whole numbers")
        low, high, prior = map(int, numbers)
    found = replace(plain, low=low, high=high, prior=prior)
    if found.scale != "doubling":
        return found
    if len(sizes := found.doublings(option)) < 2:
        raise _RefusedError("it holds no double or half of the default")
    return replace(found, prior=min(sizes, key=lambda size: abs(size - prior)))


def _objective(draft: Draft, reply: dict[str, Any]) -> Metric:
    metric = next((metric for metric in draft.metrics if metric.name == reply.get("metric")), None)
    if metric is None:
        raise _RefusedError("the script prints no such metric")
    direction = reply.get("direction")
    if direction not in ([metric.direction] if metric.direction else DIRECTIONS):
        raise _RefusedError("its direction is wrong")
    if metric == draft.objective:
        return metric
    return replace(metric, direction=direction, origin=f"the language model chose it, and {metric.origin}")
