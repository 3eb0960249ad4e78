"""The commands that edit a running study."""

import click

from halvard.cli.options import study_argument


@click.command()
@study_argument
@click.option(
    "--prior",
    "priors",
    multiple=True,
    metavar="NAME=VALUE[:CONFIDENCE]",
    help="Where you believe the best value lies, with low, medium or high confidence. May be repeated.",
)
@click.option("--try", "picks", multiple=True, metavar="NAME=VALUE,...", help="A setting to try next. May be repeated.")
@click.option("--print", "only_print", is_flag=True, help="Change nothing, and print the edit as a patch to commit.")
def steer(
    study: str,
    namespace: str | None,
    context: str | None,
    priors: tuple[str, ...],
    picks: tuple[str, ...],
    only_print: bool,
) -> None:
    """Give a study a prior or a setting to try, even while it runs."""
    if not (priors or picks):
        raise click.UsageError("Give --prior or --try.")

    from halvard.cli import queries, steer

    with queries.opened(study, namespace, context) as source:
        steer.steer(source, priors, picks, only_print=only_print)


COMMANDS: list[click.Command] = [steer]
