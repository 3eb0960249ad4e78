"""`halvard import runs`."""

from pathlib import Path

import click


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [text for text in given if "=" not in text]:
        raise click.BadParameter(f"write NAME=COLUMN, as in lr=learning_rate, not {wrong[0]!r}.")
    return dict(text.split("=", 1) for text in given)


@click.command()
@click.argument("source")
@click.option("--for", "manifest", required=True, type=click.Path(path_type=Path), help="The study to warm-start.")
@click.option("--study-name", help="Which of the Optuna studies in SOURCE, if it holds several.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME=COLUMN",
    callback=_pairs,
    help="Where SOURCE has a parameter or metric under another name. NAME=-COLUMN reverses a metric. Repeatable.",
)
def runs(source: str, manifest: Path, study_name: str | None, columns: dict[str, str]) -> None:
    """Print a Study with the best past runs as its warm start.

    SOURCE is an Optuna database or journal, a CSV file with a row for each run, or a Halvard study's folder or export.
    """
    from halvard.cli.runs.command import import_runs

    import_runs(source, manifest, study_name, columns)
