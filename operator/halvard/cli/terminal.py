"""What a manifest or a trial wrote is only ever shown as text: it is neither markup nor an order to the terminal."""

import os
import re
import sys

from rich.console import Console
from rich.table import Table

MOST_LAID_OUT = 200  # rows; rich takes about a millisecond for each
_ESCAPE_SEQUENCE = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
_CONTROL_CHARACTER = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_NOT_TEXT = re.compile(f"{_ESCAPE_SEQUENCE}|{_CONTROL_CHARACTER}")


def plain(text: str) -> str:
    return _NOT_TEXT.sub("", text)


class Terminal(Console):
    def __init__(self) -> None:
        # A pipe has no width, so nothing in it is folded.
        super().__init__(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 10_000)

    def say(self, text: str = "", style: str | None = None) -> None:
        if self.is_terminal:
            self.print(plain(text), style=style, soft_wrap=True)
            return
        try:  # there is nothing to style, and laying a line out would be a tenth of a short trial's cost
            print(plain(text), file=self.file, flush=True)
        except BrokenPipeError:
            self.on_broken_pipe()

    def print_table(self, table: Table) -> None:
        """A long one is neither styled nor folded."""
        if table.row_count <= MOST_LAID_OUT:
            self.print(table)
            return
        columns = []
        for column in table.columns:
            cells = [str(column.header), *map(str, column.cells)]
            width, pad = max(map(len, cells)), str.rjust if column.justify == "right" else str.ljust
            columns.append([pad(cell, width) for cell in cells])
        print(plain("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))), file=self.file)

    def on_broken_pipe(self) -> None:
        """A study goes on when nobody reads its progress any more."""
        discard_output()


def discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
