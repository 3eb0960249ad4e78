"""Settings as a person types them, such as `lr=0.1,optimizer=sgd`. Each value has the type of its parameter."""

import json
import math
import re

from halvard.api.base import Params, Value
from halvard.api.parameters import Parameter
from halvard.api.study import Study
from halvard.studies.source import StudyError
from halvard.studies.steering import parameter_named

CONFIDENCES = ("low", "medium", "high")


def value_of(parameter: Parameter, text: str) -> Value:
    """Of the choices 1 and "1", the text is given in double quotes."""
    choices = parameter.values or []
    written = {str(choice): choice for choice in choices} | {json.dumps(choice): choice for choice in choices}
    value = written.get(text, _number(text))
    if complaint := parameter.objection(value):
        raise StudyError(complaint)
    return value


def params_in(study: Study, text: str) -> Params:
    """A comma that no `NAME=` follows belongs to the value."""
    params: Params = {}
    for pair in re.split(r",(?=\s*[\w.-]+\s*=)", text):
        parameter, value = _pair(study, pair)
        if parameter.name in params:
            raise StudyError(f"{parameter.name} is given twice; to try both values, repeat --try")
        params[parameter.name] = value_of(parameter, value)
    return params


def prior_in(study: Study, text: str) -> tuple[str, Value, str]:
    """The name, value and confidence in `lr=0.01:high`."""
    parameter, value = _pair(study, text)
    start, colon, confidence = value.rpartition(":")
    if not colon or value in (parameter.values or []):
        return parameter.name, value_of(parameter, value), "medium"
    if confidence not in CONFIDENCES:
        raise StudyError(f"{json.dumps(confidence)} is no confidence; after the colon give low, medium or high")
    return parameter.name, value_of(parameter, start), confidence


def _pair(study: Study, text: str) -> tuple[Parameter, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise StudyError(f"{json.dumps(text)} has no value; write NAME=VALUE")
    return parameter_named(study, name.strip()), value


def _number(text: str) -> Value:
    """Or the text itself."""
    try:
        number = float(text)
    except ValueError:
        return text
    if not math.isfinite(number):
        return text
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
