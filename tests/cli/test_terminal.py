from rich.table import Column, Table
from rich.text import Text

from halvard.cli.terminal import MOST_LAID_OUT, Terminal


def test_a_long_table_reads_as_rich_would_lay_it_out(capsys):
    table = Table(Column("Trial", justify="right"), "Phase", "Settings", box=None, pad_edge=False)
    for number in range(MOST_LAID_OUT + 1):
        table.add_row(str(number), Text("Succeeded" if number % 2 else "Pruned", "green"), f"[bold]x={number}")
    Terminal().print(table)
    laid_out = [line.rstrip() for line in capsys.readouterr().out.splitlines()]

    Terminal().print_table(table)

    assert capsys.readouterr().out.splitlines() == laid_out
