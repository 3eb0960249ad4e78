"""Tells what kind of source it is from its content, and reads it as a table."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from halvard.api.base import Value
from halvard.api.rules import suggest
from halvard.api.trial import Trial
from halvard.cli.runs import optuna
from halvard.insight.frame import trial_row
from halvard.local.folder import StudyFolder
from halvard_trial import csv_file
from halvard_trial.csv_file import Row, Table, TableError
from halvard_trial.placeholders import spell

MOST_MIB = 128  # of text; a database may be any size
_SQLITE_URL = re.compile(r"sqlite(?:\+\w+)?:///(?:file:)?([^?]*).*")

Directions = dict[str, str]  # by column, where the source knows them


def read(source: str, study_name: str | None, is_expected: Callable[[str], bool]) -> tuple[Table, Directions]:
    path = Path(url[1] if (url := _SQLITE_URL.fullmatch(source)) else source)
    found = _own_folder(path) if path.is_dir() else _file(path, is_expected)
    if isinstance(found, Table):
        if study_name is not None:
            raise TableError("is no Optuna database or journal; leave out --study-name")
        return found, {}
    study = _chosen(found, study_name)
    return _table(study.records()), study.directions_by_column()


def _file(path: Path, is_expected: Callable[[str], bool]) -> Table | dict[str, optuna.Study]:
    with path.open("rb") as file:
        content = file.read(MOST_MIB * 2**20 + 1)
    if content.startswith(b"SQLite format 3\0"):
        return optuna.read_database(path)
    if len(content) > MOST_MIB * 2**20:
        raise TableError(f"is over {MOST_MIB} MiB; save only the best runs as CSV")
    text = csv_file.decode(content)
    if re.match(r'\s*\{.*"op_code"', text):
        return optuna.read_journal(text)
    if re.match(r"\s*(\{|\[\s*[{\]])", text):
        return _own_json(text)
    return csv_file.parse(text, is_expected)


def _own_folder(path: Path) -> Table:
    if not StudyFolder(path).holds_study():
        raise TableError("is a folder that holds no Halvard study; name a file in it")
    return _own_table(StudyFolder(path).trials())


def _own_json(text: str) -> Table:
    try:
        trials = TypeAdapter(list[Trial]).validate_json(f"[{text}]" if text.lstrip().startswith("{") else text)
    except ValidationError as error:
        raise TableError("is not the JSON that `halvard trials -o json` writes; save the runs as CSV") from error
    return _own_table(trials)


def _own_table(trials: Sequence[Trial]) -> Table:
    return _table([trial_row(trial) | {"revision": trial.spec.revision} for trial in trials])


def _chosen(studies: dict[str, optuna.Study], name: str | None) -> optuna.Study:
    if not studies:
        raise TableError("holds no Optuna study; check the path")
    if name is None and len(studies) == 1:
        [name] = studies
    if name not in studies:
        remedy = f"choose one of {', '.join(list(studies)[:50])} with --study-name"
        if name is None:
            raise TableError(f"holds {len(studies)} studies; {remedy}")
        raise TableError(f"holds no study {name}; {suggest(name, studies, remedy).rstrip('?')}")
    return studies[name]


def _table(records: Sequence[Mapping[str, Value | None]]) -> Table:
    if not records:
        raise TableError("holds no trials; run some first")
    columns = list(dict.fromkeys(column for record in records for column in record))
    cells = ([spell(value) if (value := r.get(column)) is not None else "" for column in columns] for r in records)
    return Table(columns, [Row(line, row) for line, row in enumerate(cells, 1)])
