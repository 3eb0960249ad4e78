"""Values inside sentences."""

from halvard.api.base import Value
from halvard_trial.placeholders import spell


def brief(value: Value) -> str:
    return f"{value:.4g}" if isinstance(value, float) else spell(value)
