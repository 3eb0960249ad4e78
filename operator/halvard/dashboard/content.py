"""What the page shows of a study. The spec's `trial`, `task` and `llm` may hold secrets, and are in none of it."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from halvard.api import results as stored
from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.insight.results import Results
from halvard.studies import Source, StudyError, steering
from halvard.studies.patches import Patch

Json = dict[str, Any]

MOST_OTHER_METRICS = 8
STATE = ("phase", "conditions", "sampler", "scheduler", "strategy", "best", "setAside", "fullTrainings", "energy")
LOG_LINES, LOG_BYTES = 2000, 200_000


def state(study: Study) -> Json:
    status = study.status.dump()
    return {
        "name": study.metadata.name,
        "namespace": study.metadata.namespace,
        "objectives": [{"metric": goal.metric, "direction": goal.direction} for goal in study.spec.objectives],
        "budget": study.spec.budget.dump(),
        "counts": status["trials"],
        "seconds": status["activeSeconds"],
        "model": study.status.task.summary if study.status.task else None,
    } | {field: status.get(field) for field in STATE}


def table(results: Results) -> Json:
    """Every trial, as the page sorts and filters them itself."""
    spec, counting = results.spec, {trial.spec.number for trial in results.counting}
    judged = spec.judged_metrics
    others = dict.fromkeys(name for trial in results.trials for name in trial.status.metrics if name not in judged)
    metrics = [*judged, *[*others][:MOST_OTHER_METRICS]]
    parameters = [parameter.name for parameter in spec.parameters]
    reached = [spec.fidelity.name] if spec.fidelity else []

    def remark(trial: Trial) -> str | None:
        if trial.spec.number not in counting:
            return "SetAside"
        return "Infeasible" if stored.is_infeasible(spec, trial) else trial.status.reason

    def row(trial: Trial) -> list[Any]:
        status = trial.status
        values = [*map(status.metrics.get, metrics), *map(trial.spec.params.get, parameters)]
        resource = [status.resource] * len(reached)
        return [trial.spec.number, status.phase, *values, *resource, round(status.seconds, 2), remark(trial)]

    groups = {
        "": ["Trial", "Phase"],
        "metric.": metrics,
        "parameter.": parameters,
        "status.": [*reached, "Seconds", "Reason"],
    }
    return {
        "columns": [{"id": group + title, "title": title} for group, titles in groups.items() for title in titles],
        "rows": [*map(row, results.trials)],
        "best": results.ranked[0].trial if results.ranked else None,
    }


def details(trial: Trial) -> Json:
    status = trial.status.model_dump(by_alias=True, exclude={"curve", "output", "instances"})
    return {"number": trial.spec.number, "params": trial.spec.params, "status": status}


def log(source: Source, trial: Trial, most_bytes: int = LOG_BYTES) -> Json:
    """The end of its output. The Trial keeps a little of it for when the pod has gone, or may not be read."""
    lines: Iterable[bytes]
    try:
        lines = deque((line[-most_bytes:] for line in source.log(trial) or ()), LOG_LINES)
    except StudyError:
        if not trial.status.output:
            raise
        lines = ()
    whole = b"".join(lines) or (trial.status.output or "").encode(errors="replace")
    is_cut = len(whole) >= most_bytes or whole.count(b"\n") >= LOG_LINES
    return {"text": whole[-most_bytes:].decode(errors="replace"), "cut": is_cut}


def edit(study: Study, patch: Patch) -> Json:
    return {"patch": patch, "text": steering.as_text(study, patch)}


def space(results: Results) -> Json:
    """With, for each parameter, the edit that would make its best value so far its prior."""
    study, best = results.study, results.ranked[0].params if results.ranked else {}

    def towards_best(name: str) -> Json | None:
        try:
            return edit(study, steering.prior(study, name, best[name])) if name in best else None
        except StudyError:  # such as a parameter that a task has filled in
            return None

    return {
        "parameters": [parameter.dump() for parameter in results.spec.parameters],
        "handPicked": study.spec.hand_picked or [],
        "best": [{"value": best.get(p.name), "edit": towards_best(p.name)} for p in results.spec.parameters],
    }
