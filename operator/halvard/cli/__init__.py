"""The `halvard` command."""

from halvard.cli.commands import main

__all__ = ["main"]
