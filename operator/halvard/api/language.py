"""The language model that `search.sampler: llm` asks."""

from halvard.api.base import Model


class LanguageModel(Model):
    """An OpenAI-compatible endpoint."""

    model: str
    """The model's name there."""


RULES = ()
