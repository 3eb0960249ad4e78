"""Options that several commands share."""

from collections.abc import Callable

import click

output_option = click.option(
    "-o",
    "--output",
    type=click.Choice(["table", "json", "csv"]),
    default="table",
    show_default=True,
    help="The format.",
)

Command = Callable[..., None]


def study_argument(command: Command) -> Command:
    command = click.option("--context", help="The kubeconfig context to use.")(command)
    command = click.option("-n", "--namespace", help="The study's namespace. The default is the context's.")(command)
    return click.argument("study")(command)
