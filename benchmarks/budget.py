"""Does `halvard fit` keep to its time, and how much memory does it take? python -m benchmarks.budget

The time is the whole command's. The memory is the peak over all of its processes together, with shared pages once.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import flights
from halvard_tasks import model_file


def synthetic(rows: int) -> pd.DataFrame:
    """16 numbers with some gaps, 4 categories, and a class that depends on a few of each."""
    rng = np.random.default_rng(0)
    x, codes = rng.normal(size=(rows, 16)).round(3), rng.integers([3, 10, 30, 200], size=(rows, 4))
    signal = x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + x[:, 3] + np.cos(codes[:, 1:]).sum(axis=1) / 2
    x[rng.random(x.shape) < 0.02] = np.nan
    words = pd.DataFrame(codes).add_prefix("kind").astype(str).radd("k")
    return pd.DataFrame(x).add_prefix("x").join(words).assign(late=signal + rng.logistic(size=rows) > 0)


def megabytes(process: int) -> float:
    with suppress(OSError, IndexError):  # it has just ended
        own = int(Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1000
        lists = Path(f"/proc/{process}/task").glob("*/children")
        return own + sum(megabytes(int(child)) for each in lists for child in each.read_text().split())
    return 0


def run(name: str, table: pd.DataFrame, seconds: float) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        table.to_csv(data := Path(scratch, "data.csv"), index=False)
        command = [sys.executable, "-m", "halvard", "fit", data, "--target=late", f"--seconds={seconds}"]
        began, peak = time.perf_counter(), 0.0
        with subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL) as fit:
            while fit.returncode is None:
                peak = max(peak, megabytes(fit.pid))
                with suppress(subprocess.TimeoutExpired):
                    fit.wait(0.5)
        took, report = time.perf_counter() - began, model_file.report(Path(scratch, "model.halvard"))
        print(
            f"{name:10}{len(table):10,} rows {data.stat().st_size / 1e6:5.0f} MB   {took:5.1f} s of {seconds:g}   "
            f"{peak:5.0f} MB   {len(report['leaderboard']):3} models   test loss {report['scores']['test_loss']:.4f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("tables", nargs="*", default=["500", "10000", "100000", "1000000", "flights"])
    args = parser.parse_args()
    for table in args.tables:
        if table == "flights":
            run(table, flights.tables()["flights"], args.seconds)
        else:
            run("synthetic", synthetic(int(table)), args.seconds)


if __name__ == "__main__":
    main()
