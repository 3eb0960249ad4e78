"""How a command ends badly: with a sentence and an exit code, never a traceback."""

import signal
import sys

import click

from halvard.cli.terminal import discard_output, plain
from halvard.local.files import explained

FAILED, BAD_INPUT = 1, 2


class _CommandError(click.ClickException):
    def format_message(self) -> str:
        return plain(self.message)


class NoResultError(_CommandError):
    exit_code = FAILED


class BadInputError(_CommandError):
    exit_code = BAD_INPUT


def exit_code_for(received: signal.Signals) -> int:
    return 128 + received


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            discard_output()  # the reader has had enough, as `head` does
        except KeyboardInterrupt:
            sys.exit(exit_code_for(signal.SIGINT))
        except OSError as error:
            raise BadInputError(explained(error)) from error
