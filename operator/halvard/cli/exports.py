"""Studies and trials for other programs."""

import csv
import json
import re
import sys
from collections.abc import Container

from halvard.api.base import Model, Value
from halvard.api.spec import StudySpec
from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.cli.terminal import plain
from halvard.insight.frame import Row, table
from halvard_trial.placeholders import spell

# A spreadsheet that expects another separator also starts a cell after a semicolon, a tab or a line break.
_BEFORE_FORMULA = re.compile(r"""(?:^|(?<=[;\t\n]))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


def print_json(content: Model | list[Trial]) -> None:
    document = [trial.dump() for trial in content] if isinstance(content, list) else content.dump()
    print(json.dumps(document, indent=2))


def print_trials_csv(spec: StudySpec, trials: list[Trial], front: Container[int]) -> None:
    print_csv(*table(spec, trials, front))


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


def print_csv(columns: list[str], rows: list[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_cell, columns))
    writer.writerows([as_cell(row.get(column)) for column in columns] for row in rows)


def as_cell(value: Value | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else spell(value)
    return _BEFORE_FORMULA.sub("'", plain(value))
