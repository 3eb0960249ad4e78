"""Studies with metric sources, to accept and to refuse."""

from tests.api.manifests import Bad, Changes

GOOD: dict[str, Changes] = {}
BAD: dict[str, Bad] = {}
