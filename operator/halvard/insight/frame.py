"""Trials as a table, for the CSV export and for data frames. It needs no numerics, as the command line uses it."""

from collections.abc import Container

from halvard.api import results
from halvard.api.base import Value
from halvard.api.fit import fit_test
from halvard.api.revisions import Revision
from halvard.api.spec import StudySpec
from halvard.api.trial import Trial

Row = dict[str, Value | None]
TRIAL_COLUMNS = ("number", "phase", "reason", "score", "resource", "seconds")


def table(spec: StudySpec, trials: list[Trial], front: Container[int]) -> tuple[list[str], list[Row]]:
    """The columns in order, and a row for each trial, which lacks those that it has no value for."""
    marks = [*(["feasible"] if spec.constraints else []), *(["front"] if len(spec.objectives) > 1 else [])]
    marks += ["revision"] if any(trial.spec.revision > 1 for trial in trials) else []
    current, fits = filter(Revision.of(spec, trials).holds, trials), fit_test(spec)
    aside = {trial.spec.number for trial in current if not fits(trial)}
    marks += ["setAside"] if aside else []
    rows = [trial_row(trial) | _marks(spec, trial, front, aside, marks) for trial in trials]
    first = [*TRIAL_COLUMNS, *marks, *(f"params.{parameter.name}" for parameter in spec.parameters)]
    return [*first, *sorted({column for row in rows for column in row}.difference(first))], rows


def trial_row(trial: Trial) -> Row:
    status = trial.status
    values = (trial.spec.number, status.phase, status.reason, status.score, status.resource, status.seconds)
    # Early values have columns of their own, so that sorting by a metric never puts a pruned trial first.
    prefix = "metrics" if status.phase == "Succeeded" else "partial"
    return {
        **dict(zip(TRIAL_COLUMNS, values, strict=True)),
        **{f"params.{name}": value for name, value in trial.spec.params.items()},
        **{f"{prefix}.{name}": value for name, value in status.metrics.items()},
    }


def _marks(spec: StudySpec, trial: Trial, front: Container[int], aside: Container[int], wanted: list[str]) -> Row:
    marks: Row = {"revision": trial.spec.revision, "setAside": trial.spec.number in aside}
    if trial.status.phase == "Succeeded":
        marks |= {"feasible": not results.is_infeasible(spec, trial), "front": trial.spec.number in front}
    return {name: marks.get(name) for name in wanted}
