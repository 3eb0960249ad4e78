"""What a script takes on its command line."""

from halvard.drafting.options.decorators import click_commands, typer_commands
from halvard.drafting.options.option import Option
from halvard.drafting.options.parsers import argparse_commands
from halvard.drafting.script import DraftError, Script, last_name

__all__ = ["Option", "read_options"]

MOST_OPTIONS = 1000


def read_options(script: Script) -> list[Option]:
    """Those of the subcommand that trains, if it has several."""
    if sum(last_name(call) in ("add_argument", "add_parser", "option") for call in script.calls) > MOST_OPTIONS:
        raise DraftError(f"has over {MOST_OPTIONS} options; write the study by hand")
    commands = argparse_commands(script) | click_commands(script) | typer_commands(script)
    if not any(commands.values()):
        raise DraftError(
            "declares no options with argparse, click or typer; give the file that does, or write the study by hand"
        )
    name = max(commands, key=lambda name: ("train" in name or name == "fit", len(commands[name])))
    options: dict[str, Option] = {}
    for option in commands[name]:
        options.setdefault(option.name, option)
    return list(options.values())
