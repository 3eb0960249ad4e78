"""The commands that read a saved model: `predict`, `export` and `leaderboard`."""

import csv
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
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
from halvard_tasks.architecture import saved
from halvard_tasks.contract import TaskError

LEADERS = 5
OTHER_FORMATS = (".parquet", ".xlsx", ".xls", ".ods")


def predict(model: Path, data: Path | None, output: Path | None, trial: int | None) -> None:
    if output and output.suffix.lower() in OTHER_FORMATS:
        raise BadInputError(f"Predictions are written as CSV, so call the file {output.with_suffix('.csv')}.")
    replaces = bool(output and output.is_file())
    if output and replaces and (model_file.is_model(output) or (data and output.samefile(data))):
        raise BadInputError(f"Writing to {output} would destroy a model or the data. Choose another --output.")
    if report(model).get("task") == saved.TASK:
        count = _classify(model, data, output, trial)
    elif trial is None:
        count = _answer(model, data, output)
    else:
        raise BadInputError(f"--trial is for images; {model} holds one model, so leave it out.")
    if output:
        rows = "1 row" if count == 1 else f"{count} rows"
        click.echo(plain(f"Wrote {rows} to {output}{', in place of what it held' if replaces else ''}."), err=True)


def _answer(model: Path, data: Path | None, output: Path | None) -> int:
    with _explained():
        require_libraries()
        answer = model_file.load(model).answer(data)
    for name in answer.columns[[kind.kind == "O" for kind in answer.dtypes]]:
        answer[name] = answer[name].map({value: _cell(value) for value in answer[name].dropna().unique()})
    header = [exports.as_cell(str(name)) for name in answer.columns]
    answer.to_csv(output or sys.stdout, header=header, index=False, lineterminator="\n", compression=None)
    return len(answer)


def _classify(model: Path, data: Path | None, output: Path | None, trial: int | None) -> int:
    if data is None:
        raise BadInputError("Give the images to classify: a folder, one image or an .npz file.")
    with _explained():
        require_libraries(task=saved.TASK)
        from halvard_tasks.architecture import prediction

        rows, notes = prediction.predict(model, data, trial)
    for note in notes:
        click.echo(plain(note), err=True)
    with output.open("w", encoding="utf-8") if output else nullcontext(sys.stdout) as file:
        csv.writer(file, lineterminator="\n").writerows([prediction.COLUMNS, *(map(_cell, row) for row in rows)])
    return len(rows)


def export(model: Path, directory: Path, trial: int | None) -> None:
    with _explained():
        files = saved.read(model, trial)
    if taken := [name for name in files if (directory / name).exists()]:
        raise BadInputError(f"{directory / taken[0]} exists. Remove it, or choose another folder.")
    directory.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (directory / name).write_bytes(content)
    click.echo(plain(f"Wrote {', '.join(files)} to {directory}."), err=True)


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
