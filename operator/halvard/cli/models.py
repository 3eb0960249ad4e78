"""The commands that read a saved model: `predict` and `leaderboard`."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from rich.table import Column, Table

from halvard.cli import exports, text
from halvard.cli.errors import BadInputError
from halvard.cli.terminal import Terminal, plain
from halvard.local.fitting import require_libraries
from halvard.local.folder import LocalError
from halvard_tasks import model_file
from halvard_tasks.contract import TaskError

LEADERS = 5
OTHER_FORMATS = (".parquet", ".xlsx", ".xls", ".ods")


def predict(model: Path, data: Path | None, output: Path | None) -> None:
    if output and output.suffix.lower() in OTHER_FORMATS:
        raise BadInputError(f"Predictions are written as CSV, so call the file {output.with_suffix('.csv')}.")
    replaces = bool(output and output.is_file())
    if output and replaces and (model_file.is_model(output) or (data and output.samefile(data))):
        raise BadInputError(f"Writing to {output} would destroy a model or the data. Choose another --output.")
    with _explained():
        require_libraries()
        answer = model_file.load(model).answer(data)
    for name in answer.columns[[kind.kind == "O" for kind in answer.dtypes]]:
        answer[name] = answer[name].map({value: _cell(value) for value in answer[name].dropna().unique()})
    header = [exports.as_cell(str(name)) for name in answer.columns]
    answer.to_csv(output or sys.stdout, header=header, index=False, lineterminator="\n", compression=None)
    if output:
        rows = "1 row" if len(answer) == 1 else f"{len(answer)} rows"
        click.echo(plain(f"Wrote {rows} to {output}{', in place of what it held' if replaces else ''}."), err=True)


def leaderboard(model: Path, output: str) -> None:
    found = report(model)
    if output == "json":
        print(json.dumps(found, indent=2))
    elif output == "csv":
        exports.print_csv(_columns(found["leaderboard"]), [*map(_flat, found["leaderboard"])])
    else:
        show(Terminal(), found)


def show(terminal: Terminal, found: dict[str, Any], most: int | None = None, summary: str | None = None) -> None:
    rows = [*map(_flat, found["leaderboard"][:most])]
    names = _columns(rows)
    table = Table(*(Column(text.single_line(name), overflow="fold") for name in names), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*("" if row.get(name) is None else text.short(row[name], 4) for name in names))
    terminal.print(table)
    if rest := len(found["leaderboard"]) - len(rows):
        terminal.say(f"and {rest} more, which `halvard leaderboard` lists", "dim")
    if summary:
        terminal.say(summary.strip())
    terminal.say(f"Scores: {text.pairs(found['scores'], 4)}", "bold")


def report(model: Path) -> dict[str, Any]:
    with _explained():
        return model_file.report(model)


def check_output(path: Path) -> None:
    with _explained():
        model_file.check_output(path, "--output")


def _cell(value: object) -> str:
    """A class such as -1 is a number to a spreadsheet, and needs no guard."""
    return str(value) if re.fullmatch(r"[-+]\d+(\.\d+)?", str(value)) else exports.as_cell(str(value))


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    return {name: text.pairs(value, 3) if isinstance(value, dict) else value for name, value in row.items()}


def _columns(rows: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (TaskError, LocalError) as error:
        raise BadInputError(str(error)) from error
