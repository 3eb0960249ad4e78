"""Which trade-offs between the objectives the user would rather have."""

from typing import Annotated

from halvard.api.base import Model
from halvard.api.rules import Schema

Outcome = Annotated[list[float], Schema(minItems=2, maxItems=4)]
Front = Annotated[list[Outcome], Schema(minItems=1, maxItems=32)]


class Preference(Model):
    """One answer to "which of these is better?". Each side is one trade-off, or a front of several."""

    prefer: Front
    """The better side. A trade-off has a value for each objective, in their order."""
    over: Front
    """The worse side."""


RULES = ()
