"""Lengths of time as Kubernetes spells them: `90s`, `1h30m`."""

import re
from typing import Annotated

from halvard.api.rules import Rule, Schema
from halvard_trial.duration import seconds

PATTERN = "^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$"

Duration = Annotated[str, Schema(maxLength=32, hint="a number with a unit, such as 90s or 2h")]


def duration_rule(field: str) -> Rule:
    def holds(model: object) -> bool:
        text = getattr(model, field)
        return text is None or (re.fullmatch(PATTERN, text) is not None and seconds(text) > 0)

    return Rule(
        field,
        "must be a length of time above zero; write it with ms, s, m or h, such as 90s, 1h30m or 48h",
        f"!has(self.{field}) || (self.{field}.matches('{PATTERN}') && self.{field}.matches('[1-9]'))",
        holds,
    )
