"""What `auto` stands for."""

import math
from dataclasses import dataclass

from halvard.api.methods import OWN_SAMPLER
from halvard.api.spec import StudySpec
from halvard.search.dimensions import dimension

SMALL_SPACE = 500


@dataclass(frozen=True)
class Choice:
    sampler: str
    scheduler: str
    why: str | None = None


def choose(spec: StudySpec) -> Choice:
    scheduler, of_scheduler = _scheduler(spec) if spec.search.scheduler == "auto" else (spec.search.scheduler, "")
    sampler, of_sampler = _sampler(spec, scheduler) if spec.search.sampler == "auto" else (spec.search.sampler, "")
    return Choice(sampler, scheduler, f"{of_sampler} {of_scheduler}".strip() or None)


def _scheduler(spec: StudySpec) -> tuple[str, str]:
    if spec.instances:
        return "racing", "A setting is dropped once it falls behind the best on the same instances."
    if not spec.fidelity or spec.fidelity.min == spec.fidelity.max:
        return "none", "With no fidelity to cut short, every trial trains in full."
    if spec.search.sampler not in ("auto", "gp", "llm") or _is_small(spec):
        return "asha", "The best at each rung go on."
    return "adaptive", "Trials are first judged early, and later as the budget goes or if early results mislead."


def _is_small(spec: StudySpec) -> bool:
    """With few settings, one that was cut short has no near neighbour to stand in for it later."""
    return math.prod(float(dimension(parameter).count) for parameter in spec.parameters) <= SMALL_SPACE


def _sampler(spec: StudySpec, scheduler: str) -> tuple[str, str]:
    if scheduler in OWN_SAMPLER:
        return scheduler, f"{scheduler} brings its own sampler."
    if scheduler == "pbt":
        return "sobol", "The first generation is spread evenly."
    aims = ["hypervolume" if len(spec.objectives) > 1 and spec.search.multi_objective != "parego" else "improvement"]
    if spec.constraints:
        aims.append("the chance of keeping to the constraints")
    if spec.warm_start or any(parameter.prior for parameter in spec.parameters):
        aims.append("what was known beforehand, which fades")
    if spec.budget.duration:
        aims.append("the time that it will take")
    return "gp", f"A Gaussian process weighs each setting by its expected {', and by '.join(aims)}."
