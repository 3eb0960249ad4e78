"""How energy is accounted for."""

from collections.abc import Iterable
from typing import Annotated

from halvard.api.base import Model, Number, Positive
from halvard.api.rules import Rule, Schema
from halvard_trial.protocol import ESTIMATE, TRAINING_JOULES, WATTS_A_CORE, WATTS_A_GPU

JOULES_A_KWH = 3.6e6

Watts = Annotated[Positive, Schema(maximum=100_000)]


class EnergySettings(Model):
    """What turns a trial's energy into emissions, and what an estimate assumes."""

    grams_per_kwh: Annotated[Number, Schema(minimum=0, maximum=10_000)] = 475
    """The CO2 that the grid emits. The default is the world's average."""
    pue: Annotated[Number, Schema(minimum=1, maximum=10)] = 1
    """What the building draws for each unit that its computers do. It counts towards emissions, not joules."""
    watts_per_core: Watts = WATTS_A_CORE
    """What a busy core is taken to draw where RAPL cannot be read."""
    watts_per_gpu: Watts = WATTS_A_GPU
    """What a GPU is taken to draw where NVML keeps no count."""

    def grams(self, joules: float) -> float:
        return joules / JOULES_A_KWH * self.pue * self.grams_per_kwh


class EnergyStatus(Model):
    """What the trials' runs have used, pruned and failed ones included."""

    joules: float
    """The energy."""
    grams: float
    """The CO2 that it stands for, by `spec.energy`."""
    source: str
    """Where the figures came from: any of `NVML`, `RAPL` and `estimate`, joined by `+`."""

    @property
    def is_estimate(self) -> bool:
        """Whether any part of it is."""
        return ESTIMATE in self.source

    @property
    def words(self) -> str:
        counters = " and ".join(part for part in self.source.split("+") if part != ESTIMATE)
        how = f"measured by {counters}{' in part, and else estimated' * self.is_estimate}" if counters else "estimated"
        return f"{in_units(self.joules)} and {_rounded(self.grams)} g of CO2 ({how})"


def total(settings: EnergySettings | None, joules: float, source: str | None) -> EnergyStatus | None:
    """None until a run has ended."""
    grams = float(f"{(settings or EnergySettings()).grams(joules):.6g}")
    return EnergyStatus(joules=round(joules, 3), grams=grams, source=source) if source else None


def joined(sources: Iterable[str | None]) -> str | None:
    return "+".join(sorted({part for source in set(sources) if source for part in source.split("+")})) or None


def in_units(joules: float) -> str:
    size, unit = (JOULES_A_KWH, "kWh") if joules >= JOULES_A_KWH else (3600, "Wh") if joules >= 3600 else (1, "J")
    return f"{_rounded(joules / size)} {unit}"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


RULES = (
    Rule(
        "objectives",
        f"cannot be {TRAINING_JOULES} alone, as doing nothing would win; add an objective or a constraint on quality",
        f"!has(self.objectives) || self.objectives.exists(o, o.metric != '{TRAINING_JOULES}') || "
        f"(has(self.constraints) && self.constraints.exists(c, c.metric != '{TRAINING_JOULES}'))",
        lambda spec: any(metric != TRAINING_JOULES for metric in spec.judged_metrics),
    ),
    Rule(
        "objectives",
        f"cannot have aggregate best for {TRAINING_JOULES}, which only grows; remove it",
        f"!has(self.objectives) || self.objectives.all(o, o.metric != '{TRAINING_JOULES}' || "
        "o.?aggregate.orValue('last') == 'last')",
        lambda spec: all(goal.metric != TRAINING_JOULES or goal.aggregate == "last" for goal in spec.objectives),
    ),
)
