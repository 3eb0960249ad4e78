"""What a study may say of the language model that `search.sampler: llm` asks.

The address and the key are not here: a study's author could then have the operator call anything, with that key.
"""

from typing import Annotated

from halvard.api.base import Model
from halvard.api.rules import Rule, Schema


class LanguageModel(Model):
    """How sampler `llm` asks its model. The endpoint comes from the chart's values, or locally the environment."""

    model: Annotated[str, Schema(minLength=1, maxLength=256)] | None = None
    """The model's name at the endpoint. The default is the one that was configured with it."""
    description: Annotated[str, Schema(maxLength=4000)] | None = None
    """What is being tuned, in words, for the model to read."""
    # A worker that is left idle for ten minutes exits.
    timeout_seconds: Annotated[int, Schema(minimum=1, maximum=300)] = 60
    """How long to wait for a reply before the default sampler chooses. At most a tenth of `budget.duration` is used."""


RULES = (
    Rule(
        "llm",
        "is only for sampler llm; remove it, or set search.sampler to llm",
        "!has(self.llm) || self.search.?sampler.orValue('auto') == 'llm'",
        lambda spec: spec.llm is None or spec.search.sampler == "llm",
    ),
)
