"""What every benchmark's command line shares: seeds, one thread, and a table of means."""

import argparse
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

Table = dict[str, dict[str, list[float]]]  # row, column, then a value for each seed


def parser(description: str | None, seeds: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=seeds, help="how many (default: %(default)s)")
    parser.add_argument("--first-seed", type=int, default=0)
    return parser


def start(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """The arguments, with `seeds` as a range. From here on the process keeps to one thread."""
    args = parser.parse_args()
    if args.seeds < 1 or args.first_seed < 0:
        parser.error("--seeds must be at least 1, and --first-seed at least 0")
    args.seeds = range(args.first_seed, args.first_seed + args.seeds)
    threadpool_limits(1)
    # For the libraries that are not loaded yet.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    return args


def table() -> Table:
    return defaultdict(lambda: defaultdict(list))


def standard_error(values: Sequence[float]) -> float:
    return float(np.std(values, ddof=1) / np.sqrt(len(values))) if len(values) > 1 else 0.0


def compare(rows: Table, baseline: str, column: str, title: str) -> None:
    """Adds each row's difference from the baseline. Taken seed by seed, its standard error is a paired one."""
    for name, row in rows.items():
        if name != baseline:
            row[title] = list(np.subtract(row[column], rows[baseline][column]))


def show(title: str, rows: Mapping[str, Mapping[str, Sequence[float]]], digits: int = 3) -> None:
    def cell(values: Sequence[float]) -> str:
        if not values:
            return ""
        return f"{np.mean(values):.{digits}f}" + (f" ± {standard_error(values):.{digits}f}" if values[1:] else "")

    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    lines = [["", *columns], *([name, *(cell(row.get(key, [])) for key in columns)] for name, row in rows.items())]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(f"\n{title}")
    for name, *cells in lines:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="   ", flush=True)
