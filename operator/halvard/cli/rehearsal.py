"""`validate --log`: what a trial would get from a sample of its program's metrics."""

import math
from pathlib import Path

from halvard.api.rules import suggest
from halvard.api.spec import StudySpec
from halvard.api.template import TrialTemplate
from halvard.cli import samples, text
from halvard.cli.errors import BadInputError, NoResultError
from halvard.cli.terminal import Terminal
from halvard.search import Search
from halvard_trial.output import OutputReader
from halvard_trial.protocol import TRAINING_JOULES, Assignment, Point

MOST_ROWS = 30


def rehearse(spec: StudySpec, sample: Path) -> None:
    assert spec.trial
    if spec.trial.function:
        raise BadInputError("A function's output is not read for metrics, so --log has nothing to show.")
    search = _one_trial(spec)
    job = search.ask()
    assert job
    reader = OutputReader(assignment := _assignment(spec, spec.trial, job.resource))
    points = [point for lines in samples.lines(sample, assignment) for point in reader.feed(lines.encode())]
    points = [point for point in [*points, *reader.finish()] if point.settled]
    say = Terminal().say
    for line in [*_listing(spec, points), *(f"Warning: {warning}." for warning in reader.take_warnings())]:
        say(line)
    if reader.failure:
        raise NoResultError(f"The trial would fail: {reader.failure}.")
    for point in points:
        search.report(job.trial, point.step, point.metrics | {TRAINING_JOULES: 0})  # a worker would supply it
    search.finish(job.trial, unprompted=True)
    trial = search.history.records[job.trial]
    if trial.cause and trial.phase == "Failed":
        why = _missing(assignment, points) if trial.cause.reason == "MissingMetric" else None
        raise NoResultError(f"The trial would fail: {why or trial.cause.message}")
    score = {name: trial.metrics[name] for name in assignment.objectives}
    say(f"Score: {text.pairs({**score}, digits=10)}")
    say(f"Pruning: {_pruning(spec, points)}")


def _one_trial(spec: StudySpec) -> Search:
    """The study's own way of scoring, for one full training."""
    kept = {key: value for key, value in spec.dump().items() if key in ("objectives", "constraints", "fidelity")}
    kept.get("fidelity", {}).pop("promotion", None)
    parameters = [{"name": "sample.parameter", "type": "float", "min": 0, "max": 1}]
    search = {"sampler": "random", "scheduler": "none"}
    return Search(kept | {"parameters": parameters, "search": search, "budget": {"trials": 1}})


def _assignment(spec: StudySpec, trial: TrialTemplate, resource: int | float | None) -> Assignment:
    return Assignment(
        run="",
        study="",
        number=0,
        params={},
        inactive=[],
        directory="",
        objectives=[name for name in spec.judged_metrics if name != TRAINING_JOULES],
        source=trial.metrics.dump() if trial.metrics else {},
        fidelity=spec.fidelity.name if spec.fidelity else None,
        resource=resource,
        count_reports=bool(spec.fidelity and spec.fidelity.count_reports),
    )


def _listing(spec: StudySpec, points: list[Point]) -> list[str]:
    """A row for each step, or for each report that has none."""
    rows: dict[str, dict[str, float]] = {}
    for number, point in enumerate(points, 1):
        label = f"{spec.fidelity.name} {point.step}" if spec.fidelity and point.step else f"report {number}"
        rows.setdefault(label, {}).update(point.metrics)
    lines = [f"{label}: {text.pairs({**metrics}, digits=10)}" for label, metrics in rows.items()]
    if len(lines) > MOST_ROWS:
        lines[MOST_ROWS // 2 : -MOST_ROWS // 2] = [f"... and {len(lines) - MOST_ROWS} more ..."]
    return lines


def _missing(assignment: Assignment, points: list[Point]) -> str | None:
    seen = sorted({name for point in points for name in point.metrics})
    if not (name := next((name for name in assignment.objectives if name not in seen), None)):
        return None
    if not seen:
        remedy = "Check trial.metrics." if assignment.source else f"Print {name}=0.3, or set trial.metrics.patterns."
        return f"it gives no {name}, nor any other metric. {remedy}"
    others = [other for other in seen if other not in assignment.objectives]
    near = [other for other in others if name.lower() in other.lower()]
    remedy = f"did you mean {' or '.join(near[:5])}?" if near else suggest(name, others, "name one of them.")
    return f"it gives no {name}, but {', '.join(seen)}; {remedy}"


def _pruning(spec: StudySpec, points: list[Point]) -> str:
    if not (fidelity := spec.fidelity):
        return "none, as the study has no fidelity."
    if spec.promotion == "restart":
        return "between runs, which needs no steps."
    steps = {point.step for point in points if point.step and spec.objectives[0].metric in point.metrics}
    if min(steps, default=math.inf) < fidelity.max:
        return f"possible, from {fidelity.name} {min(steps)} on."
    if steps:
        return f"not possible, as the objective comes only at the last {fidelity.name}."
    return f"not possible, as no step was found. Give {fidelity.name}=N with each result, or set fidelity.countReports."
