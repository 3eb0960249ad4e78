"""Values as people read them."""

import re

from halvard.api.base import Params, Value
from halvard.api.spec import StudySpec
from halvard.api.study import TrialCounts
from halvard.api.trial import Trial
from halvard.cli.terminal import plain
from halvard_trial.placeholders import spell


def single_line(text: str) -> str:
    return re.sub(r"\s+", " ", plain(text))


def short(value: Value, digits: int = 5) -> str:
    return f"{value:.{digits}g}" if isinstance(value, float) else single_line(spell(value))


def pairs(values: Params, digits: int = 5) -> str:
    return " ".join(f"{single_line(name)}={short(value, digits)}" for name, value in values.items())


def listed(lines: list[str]) -> str:
    return "".join(f"\n  {line}" for line in lines)


def duration(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"


def counts(trials: TrialCounts) -> str:
    order = ("succeeded", "pruned", "failed", "running", "paused", "pending")
    return ", ".join(f"{count} {phase}" for phase in order if (count := getattr(trials, phase))) or "none yet"


def result(spec: StudySpec, trial: Trial, metric: str) -> str:
    """Anything short of a full result is in brackets, with the step that it belongs to."""
    status = trial.status
    if metric not in status.metrics:
        return ""
    value = short(status.metrics[metric])
    if status.phase == "Succeeded":
        return value
    if spec.instances and status.resource:
        return f"({value} on {short(status.resource)} of {len(spec.instances.values)})"
    if spec.fidelity is None or status.resource is None:
        return f"({value} so far)"
    return f"({value} at {single_line(spec.fidelity.name)} {short(status.resource)})"
