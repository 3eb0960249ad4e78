"""The commands that edit a running study."""

import click

COMMANDS: list[click.Command] = []
