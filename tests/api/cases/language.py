"""Studies that ask a language model."""

from tests.api.manifests import Bad

LLM = {"search.sampler": "llm"}

GOOD = {
    "llm": LLM,
    "llm-described": LLM | {"llm": {"model": "small", "description": "A small network.", "timeoutSeconds": 300}},
    "llm-with-acquisition": LLM | {"search.acquisition": "pi"},
}
BAD = {
    "llm-unused": Bad({"llm.model": "small"}, "llm", "only for sampler llm"),
    "llm-too-patient": Bad(LLM | {"llm.timeoutSeconds": 301}, "llm.timeoutSeconds", "300"),
}
