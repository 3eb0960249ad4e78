"""`ui` and `report`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from halvard.cli.errors import BadInputError
from halvard.cli.options import Command


def _cluster_options(command: Command) -> Command:
    command = click.option("--context", help="The kubeconfig context to use.")(command)
    return click.option("-n", "--namespace", help="The studies' namespace. The default is the context's.")(command)


@contextmanager
def _explaining(hint: str = "") -> Iterator[None]:
    from halvard.studies import StudyError

    try:
        yield
    except StudyError as error:
        raise BadInputError(f"{error}{hint}") from error


@click.command()
@click.argument("place", metavar="[STUDY|FOLDER]", required=False)
@_cluster_options
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The port on 127.0.0.1. The default is a free one."
)
def ui(place: str | None, namespace: str | None, context: str | None, port: int) -> None:
    """Watch, explain and steer studies in a browser.

    Give one study, or a folder of them such as .halvard. With neither, it shows those in the cluster's namespace.
    """
    from halvard.dashboard.catalog import Catalog
    from halvard.dashboard.server import serve
    from halvard.local.folder import DEFAULT_PARENT
    from halvard.studies import list_studies

    def announce(address: str) -> None:
        click.echo(address)
        click.echo(
            "Open that address, and keep it secret: it lets anyone on this machine steer. Ctrl-C stops this.", err=True
        )

    with _explaining("" if place else f"\nFor studies that ran here, give their folder, such as {DEFAULT_PARENT}."):
        catalog = Catalog(lambda: list_studies(place, namespace, context))
    with _explaining():
        serve(catalog, port, announce)


@click.command()
@click.argument("places", metavar="STUDY...", nargs=-1, required=True)
@_cluster_options
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The HTML file.")
def report(places: tuple[str, ...], namespace: str | None, context: str | None, output: Path) -> None:
    """Write the dashboard as one HTML file, which needs no network."""
    from halvard.dashboard import report
    from halvard.dashboard.catalog import Catalog
    from halvard.local.files import write_atomically
    from halvard.studies import Source, list_studies

    if not output.parent.is_dir():
        raise BadInputError(f"There is no folder {output.parent} for the report; create it, or change --output.")
    sources: dict[str, Source] = {}
    with _explaining():
        for place in dict.fromkeys(places):
            if not (found := list_studies(place, namespace, context)):
                raise BadInputError(f"{place} holds no study.")
            sources |= {f"{name} ({place})" if name in sources else name: source for name, source in found.items()}
        write_atomically(output, report.report(Catalog(lambda: sources, fresh_seconds=math.inf)))
    click.echo(f"Wrote {output}.")


COMMANDS: list[click.Command] = [ui, report]
