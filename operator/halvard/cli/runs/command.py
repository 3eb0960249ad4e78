"""From a source and a manifest to the manifest with a warm start."""

import re
from pathlib import Path

import click

from halvard.cli import manifests, text
from halvard.cli.errors import BadInputError
from halvard.cli.runs import columns, ranking, sources, splice
from halvard.cli.runs.cells import Cells
from halvard.local.folder import LocalError
from halvard_trial.csv_file import TableError


def import_runs(source: str, manifest: Path, study_name: str | None, chosen: dict[str, str]) -> None:
    study = manifests.read(manifest)
    spec = study.spec
    if re.match(r"(?!sqlite)[\w+]+://", source):  # it may hold a password, so it is not shown
        raise BadInputError("Only files are read. Save the study with study.trials_dataframe().to_csv('runs.csv').")
    columns.check_names(spec, chosen)
    try:
        table, directions = sources.read(source, study_name, columns.recogniser(spec, chosen))
        found = columns.match(spec, table.columns, chosen, directions, _note)
        settings = ranking.best_settings(spec, Cells(table, found), _note)
    except TableError as error:
        raise BadInputError(f"{source}: {error}.") from error
    except LocalError as error:
        raise BadInputError(str(error)) from error
    click.echo(splice.with_warm_start(manifest, study, settings, _note).encode(), nl=False)


def _note(message: str) -> None:
    click.echo(text.single_line(message), err=True)
