"""Optuna's SQLite databases and journals, read without Optuna, into the columns of its `trials_dataframe()`."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from halvard.api.base import Value
from halvard_trial.csv_file import TableError

STATES = ("RUNNING", "COMPLETE", "PRUNED", "FAIL", "WAITING")  # a journal holds their numbers
DIRECTIONS = ("not_set", "minimize", "maximize")
METRIC_NAMES = "study:metric_names"
CREATE_STUDY, DELETE_STUDY, SET_STUDY_SYSTEM_ATTR, CREATE_TRIAL, SET_PARAM, SET_STATE = 0, 1, 3, 4, 5, 6
SET_USER_ATTR, SET_SYSTEM_ATTR = 8, 9
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass
class Trial:
    state: str
    values: dict[int, float | None] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)
    user_attrs: dict[str, Any] = field(default_factory=dict)
    system_attrs: dict[str, Any] = field(default_factory=dict)

    def set_param(self, name: str, stored: float, distribution: str) -> None:
        choices = json.loads(distribution)["attributes"].get("choices")
        value = choices[int(stored)] if choices else stored
        self.params[name] = "None" if value is None else value


@dataclass
class Study:
    directions: list[str] = field(default_factory=list)
    metric_names: list[str] | None = None
    trials: list[Trial] = field(default_factory=list)

    def directions_by_column(self) -> dict[str, str]:
        stem = "value" if len(self.directions) == 1 else "values"
        names = self.metric_names or range(len(self.directions))
        columns = ["value"] if stem == "value" and not self.metric_names else [f"{stem}_{name}" for name in names]
        return dict(zip(columns, self.directions, strict=False))

    def records(self) -> list[dict[str, Value | None]]:
        objectives = list(self.directions_by_column())
        return [
            {
                "state": trial.state,
                **{column: trial.values.get(index) for index, column in enumerate(objectives)},
                **{f"params_{name}": value for name, value in trial.params.items()},
                **{f"user_attrs_{name}": value for name, value in trial.user_attrs.items()},
                **{f"system_attrs_{k}": v for k, v in trial.system_attrs.items() if k.startswith("constraints")},
            }
            for trial in self.trials
        ]


def read_database(path: Path) -> dict[str, Study]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.execute("BEGIN")  # one view of a study that is still running
            return _query(database)
    except (sqlite3.Error, *_MALFORMED) as error:
        remedy = "check the path, or run `optuna storage upgrade` on a copy"
        raise TableError(f"cannot be read as an Optuna database ({error}); {remedy}") from error


def _query(database: sqlite3.Connection) -> dict[str, Study]:
    def select(columns: str, table: str, rest: str = "") -> sqlite3.Cursor:
        return database.execute(f"SELECT {columns} FROM {table} {rest}")

    names = dict(select("study_id, study_name", "studies").fetchall())
    studies, trials = {key: Study() for key in names}, dict[int, Trial]()
    for key, direction in select("study_id, direction", "study_directions", "ORDER BY objective"):
        studies[key].directions.append(direction.lower())
    for key, value in select("study_id, value_json", "study_system_attributes", f"WHERE key = '{METRIC_NAMES}'"):
        studies[key].metric_names = json.loads(value)
    for key, study, state in select("trial_id, study_id, state", "trials", "ORDER BY trial_id"):
        trials[key] = Trial(state)
        studies[study].trials.append(trials[key])
    for key, objective, value in select("trial_id, objective, value", "trial_values"):
        trials[key].values[objective] = value
    for key, *param in select("trial_id, param_name, param_value, distribution_json", "trial_params"):
        trials[key].set_param(*param)
    for key, name, value in select("trial_id, key, value_json", "trial_user_attributes"):
        trials[key].user_attrs[name] = json.loads(value)
    for key, name, value in select("trial_id, key, value_json", "trial_system_attributes"):
        trials[key].system_attrs[name] = json.loads(value)
    return {name: studies[key] for key, name in names.items()}


def read_journal(text: str) -> dict[str, Study]:
    journal, lines = _Journal(), text.split("\n")
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                journal.apply(json.loads(line))
        except _MALFORMED as error:
            if number < len(lines):  # a last line with no end is still being written
                raise TableError(f"line {number} is no entry of an Optuna journal; restore the file") from error
    return dict(journal.studies.values())


class _Journal:
    """Studies and trials are numbered as they come. An entry that lost a race is in the file, and has no effect."""

    def __init__(self) -> None:
        self.studies: dict[int, tuple[str, Study]] = {}
        self._created = 0
        self._trials: list[Trial] = []

    def apply(self, entry: dict[str, Any]) -> None:
        code = entry["op_code"]
        if code == CREATE_STUDY:
            if all(name != entry["study_name"] for name, _ in self.studies.values()):
                directions = [DIRECTIONS[direction] for direction in entry["directions"]]
                self.studies[self._created] = entry["study_name"], Study(directions)
                self._created += 1
        elif code == DELETE_STUDY:
            self.studies.pop(entry["study_id"], None)
        elif entry.get("study_id") in self.studies:
            self._to_study(self.studies[entry["study_id"]][1], code, entry)
        elif entry.get("trial_id") in range(len(self._trials)):
            self._to_trial(self._trials[entry["trial_id"]], code, entry)

    def _to_study(self, study: Study, code: int, entry: dict[str, Any]) -> None:
        if code == SET_STUDY_SYSTEM_ATTR:
            study.metric_names = entry["system_attr"].get(METRIC_NAMES, study.metric_names)
        elif code == CREATE_TRIAL:
            values = dict(enumerate(entry.get("values") or [entry.get("value")]))
            attrs = entry.get("user_attrs", {}), entry.get("system_attrs", {})
            trial = Trial(STATES[entry.get("state", 0)], values, {}, *attrs)
            for name, stored in entry.get("params", {}).items():
                trial.set_param(name, stored, entry["distributions"][name])
            self._trials.append(trial)
            study.trials.append(trial)

    def _to_trial(self, trial: Trial, code: int, entry: dict[str, Any]) -> None:
        if trial.state not in ("RUNNING", "WAITING"):
            return
        if code == SET_PARAM:
            trial.set_param(entry["param_name"], entry["param_value_internal"], entry["distribution"])
        elif code == SET_STATE:
            trial.state = STATES[entry["state"]]
            trial.values.update(enumerate(entry["values"] or []))
        elif code == SET_USER_ATTR:
            trial.user_attrs |= entry["user_attr"]
        elif code == SET_SYSTEM_ATTR:
            trial.system_attrs |= entry["system_attr"]
