"""`halvard import`. Each command imports what it needs when it runs."""

import click


@click.group("import")
def imports() -> None:
    """Turn another tuner's experiments and results into a Study."""
