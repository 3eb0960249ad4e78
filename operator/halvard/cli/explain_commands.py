"""`explain`."""

import click

from halvard.cli.options import study_argument


@click.command()
@study_argument
@click.option("--metric", help="What to explain.  [default: the first objective]")
@click.option(
    "-o", "--output", type=click.Choice(["text", "json"]), default="text", show_default=True, help="The format."
)
def explain(study: str, namespace: str | None, context: str | None, metric: str | None, output: str) -> None:
    """Say which parameters matter, how, and what to change."""
    from halvard.cli import explain, queries

    with queries.opened(study, namespace, context) as source:
        explain.explain(source.results(), metric, output)


COMMANDS: list[click.Command] = [explain]
