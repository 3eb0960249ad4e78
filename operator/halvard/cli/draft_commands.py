"""`draft`."""

from pathlib import Path

import click


@click.command()
@click.argument("script", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A new file. The default is standard output.")
@click.option("--no-model", is_flag=True, help="Ask no language model, even if HALVARD_LLM_URL names one.")
def draft(script: Path, output: Path | None, no_model: bool) -> None:
    """Propose a Study for a training script, without running it.

    It reads the script's argparse, click or typer options and what it prints. A language model, if HALVARD_LLM_URL
    names one, is sent the names and numeric defaults of the tuned options and the names of the metrics.
    """
    from halvard.cli.draft import write_draft

    write_draft(script, output, use_model=not no_model)


COMMANDS: list[click.Command] = [draft]
