"""`halvard import`. Each command imports what it needs when it runs."""

import click

from halvard.cli.import_runs import runs


@click.group("import")
def imports() -> None:
    """Turn another tuner's experiments and results into a Study."""


imports.add_command(runs)


@imports.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
def katib(files: tuple[str, ...]) -> None:
    """Print the Study for each Katib Experiment.

    The files may also hold a template's ConfigMap, and finished Trials for a warm start. Give - for standard input.
    Wherever a Study will behave differently, a note on standard error says so.
    """
    from halvard.cli.import_katib import import_katib

    import_katib(files)
