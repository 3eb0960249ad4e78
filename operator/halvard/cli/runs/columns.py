"""Finds the column of each parameter and metric, under the names that other tools and people give them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from halvard.api.rules import suggest
from halvard.api.spec import StudySpec
from halvard.cli.errors import BadInputError
from halvard_trial.csv_file import TableError, loose

Note = Callable[[str], None]

# Halvard and MLflow write `params.lr`, Optuna `params_lr`, scikit-learn `param_lr`, Ray Tune and W&B `config/lr`.
PARAMETER_PREFIXES = ("params", "param", "config", "config_train_loop_config")
METRIC_PREFIXES = ("metrics", "value", "values", "user_attrs", "summary", "summary_metrics")
STATES = ("state", "status", "phase")
_OPTUNA_VALUE = re.compile(r"value(_.+)?|values_.+")


@dataclass(frozen=True)
class Columns:
    """Places in a row."""

    params: dict[str, int]
    metrics: dict[str, int]
    reversed: set[str]  # metrics that the source counts the other way
    states: list[int]
    violations: list[int]  # of Optuna's own constraints
    revision: int | None  # in Halvard's own tables only, as elsewhere it may be a commit


def check_names(spec: StudySpec, chosen: Mapping[str, str]) -> None:
    known = _names(spec)
    if unknown := [name for name in chosen if name not in known]:
        remedy = suggest(unknown[0], known, "the study's name goes first, as in lr=learning_rate.")
        raise BadInputError(f"--column: {unknown[0]} is no parameter or metric of the study; {remedy}")


def recogniser(spec: StudySpec, chosen: Mapping[str, str]) -> Callable[[str], bool]:
    names = [*_names(spec), *chosen.values(), "value"]
    spellings = {spelling for name in names for spelling in _spellings(name, PARAMETER_PREFIXES + METRIC_PREFIXES)}
    return lambda column: loose(column) in spellings


def match(
    spec: StudySpec, header: Sequence[str], chosen: Mapping[str, str], directions: Mapping[str, str], note: Note
) -> Columns:
    names, judged = [parameter.name for parameter in spec.parameters], spec.judged_metrics
    params = _places(names, header, chosen, PARAMETER_PREFIXES)
    metrics = _places(judged, header, chosen, METRIC_PREFIXES)
    if not params:
        raise _no_column(f"any parameter, such as {names[0]}", names[0], header)
    reverse = {name for name in metrics if chosen.get(name, "").startswith("-")}
    for index, objective in enumerate(spec.objectives):
        name = objective.metric
        if name in metrics:
            theirs = directions.get(header[metrics[name]], objective.direction)
            if theirs != objective.direction and name not in reverse:
                note(f"Optuna was to {theirs} {header[metrics[name]]}; this study's direction is used instead.")
            continue
        # Optuna's objectives seldom have names, so they are taken in order, each in its own direction.
        values = [at for at, column in enumerate(header) if _OPTUNA_VALUE.fullmatch(loose(column))]
        if len(values) != len(spec.objectives) or values[index] in metrics.values():
            raise _no_column(f"the objective {name}", name, header)
        metrics[name], column = values[index], header[values[index]]
        if column not in directions:
            remedy = f"if not, pass --column {name}=-{column}"
            note(f"The file does not say whether {column} is one to {objective.direction}, as {name} is; {remedy}.")
        elif directions[column] != objective.direction:
            reverse.add(name)
    used = [*params.values(), *metrics.values()]
    if shared := [at for at in used if used.count(at) > 1]:
        raise TableError(f"the column {header[shared[0]]} fits two names; say which is where with --column NAME=COLUMN")

    for kind, wanted, found in (("Parameters", names, params), ("Metrics", judged, metrics)):
        pairs = (_pairing(name, header[at], found is metrics and name in reverse) for name, at in found.items())
        note(f"{kind}: {', '.join(pairs)}.")
        if missing := [name for name in wanted if name not in found]:
            outcome = "which will be drawn" if found is params else "so that constraint is not checked"
            note(f"No column for {', '.join(missing)}, {outcome}. Name one with --column {missing[0]}=COLUMN.")
    spare = {at: loose(column) for at, column in enumerate(header) if at not in used and column}
    states = [at for at, column in spare.items() if column in STATES]
    violations = [at for at, column in spare.items() if column.startswith("system_attrs_constraints")]
    own = {column: at for at, column in spare.items()} if {"number", "phase"} <= set(spare.values()) else {}
    understood = [*states, *violations, own.get("revision"), own.get("setaside")]
    if unused := [header[at] for at in spare if at not in understood]:
        note(f"Columns not used: {_some(unused)}.")
    return Columns(params, metrics, reverse, states, violations, own.get("revision"))


def _pairing(name: str, column: str, is_reversed: bool) -> str:
    return name + ("" if column == name else f" from {column}") + (" (reversed)" if is_reversed else "")


def _names(spec: StudySpec) -> list[str]:
    return [*(parameter.name for parameter in spec.parameters), *spec.judged_metrics]


def _spellings(name: str, prefixes: Iterable[str]) -> list[str]:
    """Surest first."""
    return [*(loose(f"{prefix}_{name}") for prefix in prefixes), loose(name)]


def _places(
    names: Iterable[str], header: Sequence[str], chosen: Mapping[str, str], prefixes: Sequence[str]
) -> dict[str, int]:
    spelled, places = list(map(loose, header)), {}
    for name in names:
        sought = chosen.get(name, name).removeprefix("-")
        found = [at for at, column in enumerate(header) if name in chosen and column == sought]
        for spelling in _spellings(sought, prefixes):
            found = found or [at for at, column in enumerate(spelled) if column == spelling and header[at]]
        if len(found := [at for at in found if header[at].endswith(sought)] or found) > 1:
            both = " and ".join(f"{header[at]} (column {at + 1})" for at in found[:2])
            raise TableError(f"both {both} could hold {name}; remove or rename one")
        if found:
            places[name] = found[0]
        elif name in chosen:
            raise _no_column(f"{name} called {sought}", name, header)
    return places


def _no_column(what: str, name: str, header: Sequence[str]) -> TableError:
    return TableError(f"has no column for {what}, among {_some(header)}; name one with --column {name}=COLUMN")


def _some(columns: Sequence[str], most: int = 30) -> str:
    rest = f" and {len(columns) - most} more" if len(columns) > most else ""
    return ", ".join(column[:80] for column in columns[:most]) + rest
