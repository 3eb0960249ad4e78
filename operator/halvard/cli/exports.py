"""Studies and trials for other programs."""

import csv
import json
import re
import sys
from collections.abc import Container

from halvard.api import results
from halvard.api.base import Model, Value
from halvard.api.fit import fit_test
from halvard.api.revisions import Revision
from halvard.api.spec import StudySpec
from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.cli.terminal import plain
from halvard_trial.placeholders import spell

Row = dict[str, Value | None]
TRIAL_COLUMNS = ("number", "phase", "reason", "score", "resource", "seconds")
# A spreadsheet that expects another separator also starts a cell after a semicolon, a tab or a line break.
_BEFORE_FORMULA = re.compile(r"""(?:^|(?<=[;\t\n]))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


def print_json(content: Model | list[Trial]) -> None:
    document = [trial.dump() for trial in content] if isinstance(content, list) else content.dump()
    print(json.dumps(document, indent=2))


def print_trials_csv(spec: StudySpec, trials: list[Trial], front: Container[int]) -> None:
    marks = [*(["feasible"] if spec.constraints else []), *(["front"] if len(spec.objectives) > 1 else [])]
    marks += ["revision"] if any(trial.spec.revision > 1 for trial in trials) else []
    current, fits = filter(Revision.of(spec, trials).holds, trials), fit_test(spec)
    aside = {trial.spec.number for trial in current if not fits(trial)}
    marks += ["setAside"] if aside else []
    rows = [trial_row(trial) | _marks(spec, trial, front, aside, marks) for trial in trials]
    first = [*TRIAL_COLUMNS, *marks, *(f"params.{parameter.name}" for parameter in spec.parameters)]
    print_csv([*first, *sorted({column for row in rows for column in row}.difference(first))], rows)


def print_status_csv(study: Study) -> None:
    status, best = study.status, study.status.best
    row: Row = {
        "name": study.metadata.name,
        "phase": status.phase,
        **status.trials.dump(),
        "seconds": status.active_seconds,
        "best": best.trial if best else None,
        "score": best.score if best else None,
    }
    print_csv(list(row), [row])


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


def print_csv(columns: list[str], rows: list[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_cell, columns))
    writer.writerows([as_cell(row.get(column)) for column in columns] for row in rows)


def as_cell(value: Value | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else spell(value)
    return _BEFORE_FORMULA.sub("'", plain(value))
