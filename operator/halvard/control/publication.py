"""What `spec.publish` writes."""

import json

from halvard.api.study import Best
from halvard_trial.placeholders import spell

SUMMARY = "trial.json"  # no parameter's name may start with "trial."


def data(best: Best, revision: int) -> dict[str, str]:
    """Each value is spelt as a command would get it."""
    summary = json.dumps(best.dump() | {"revision": revision}, sort_keys=True)
    return {name: spell(value) for name, value in best.params.items()} | {SUMMARY: summary}
