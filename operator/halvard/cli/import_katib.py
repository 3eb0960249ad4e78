"""`halvard import katib`."""

import sys

import click

from halvard.api.validation import InvalidStudyError
from halvard.api.writing import to_yaml
from halvard.cli.errors import BAD_INPUT, BadInputError
from halvard.cli.terminal import plain
from halvard.cli.text import listed
from halvard.katib.experiment import Data
from halvard.katib.importer import convert_all
from halvard.katib.reading import MAX_BYTES, read_objects


def import_katib(paths: tuple[str, ...]) -> None:
    outcomes, unused = convert_all([each for path in paths for each in _objects(path)])
    others = ", ".join(f"{count} {kind}" for kind, count in sorted(unused.items()))
    if not outcomes:
        raise BadInputError(
            f"no Katib Experiment was given{f', only {others}' if others else ''}; "
            "give its manifest, or the output of `kubectl get experiments.kubeflow.org -o yaml`"
        )
    for outcome in outcomes:
        if outcome.refusal:
            BadInputError(f"Experiment {outcome.name} is not imported:{listed(outcome.refusal.splitlines())}").show()
        elif outcome.notes:
            click.echo(plain(f"Study {outcome.name} will differ:{listed(list(map(str, outcome.notes)))}"), err=True)
    if others:
        click.echo(plain(f"Left out, as no Study here takes them in: {others}."), err=True)
    # As bytes, since a manifest is UTF-8 whatever the terminal's encoding.
    click.echo(to_yaml([outcome.study for outcome in outcomes if outcome.study]).encode(), nl=False)
    if any(outcome.refusal for outcome in outcomes):
        sys.exit(BAD_INPUT)


def _objects(path: str) -> list[Data]:
    with click.open_file(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    try:
        return read_objects(content, "standard input" if path == "-" else path)
    except InvalidStudyError as error:
        raise BadInputError(str(error)) from error
