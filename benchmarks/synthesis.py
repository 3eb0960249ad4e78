"""Deep feature synthesis on nycflights13: the same features from Halvard and from Featuretools, side by side.

    python benchmarks/synthesis.py --peer PYTHON

Featuretools needs pandas 2, so PYTHON is that of another environment, with featuretools, pyarrow and setuptools<81.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd

from halvard_tasks.features.synthesis import FeatureSynthesis, RelatedTable

STATISTICS = ("count", "sum", "mean", "std", "min", "max")


def load() -> dict[str, pd.DataFrame]:
    """Read directly, as importing the package needs pkg_resources."""
    data = Path(str(distribution("nycflights13").locate_file("nycflights13/data")))
    flights, weather = pd.read_csv(data / "flights.csv.zip"), pd.read_csv(data / "weather.csv")
    for frame in (flights, weather):
        frame["at"] = pd.to_datetime(frame["time_hour"]).dt.tz_localize(None)
    planes = pd.read_csv(data / "planes.csv")
    flights = flights[flights["tailnum"].isin(planes["tailnum"])].reset_index(drop=True)
    return {
        "main": flights[["tailnum", "origin", "at"]],
        "planes": planes[["tailnum", "year", "seats"]],
        "past": flights[["tailnum", "at", "dep_delay", "arr_delay", "air_time", "distance"]],
        "weather": weather[["origin", "at", "temp", "humid", "wind_speed", "pressure"]],
    }


def ours(tables: dict[str, pd.DataFrame], cutoffs: bool) -> tuple[pd.DataFrame, float]:
    at = "at" if cutoffs else None
    frames = {name: frame if cutoffs else frame.drop(columns="at", errors="ignore") for name, frame in tables.items()}
    began = time.perf_counter()
    related = [
        RelatedTable("planes", frames["planes"], "tailnum"),
        RelatedTable("past", frames["past"], "tailnum", parent="planes", time=at),
        RelatedTable("weather", frames["weather"], "origin", time=at),
    ]
    found = FeatureSynthesis(related, at, statistics=STATISTICS).fit_transform(frames["main"])
    return found, time.perf_counter() - began


def theirs(tables: dict[str, pd.DataFrame], cutoffs: bool, python: str) -> tuple[pd.DataFrame, dict[str, float]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for table, frame in tables.items():
            frame.to_parquet(folder / f"{table}.parquet", index=False)
        script = Path(__file__).with_name("synthesis_peer.py")
        command = [python, "-W", "ignore", script, folder, str(int(cutoffs)), *STATISTICS]
        seconds = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        found = pd.read_parquet(folder / "features.parquet")
    found.columns = [re.sub(r"^(\w+)\.(\w+)\(", r"\2(\1.", name).replace("origins.", "") for name in found]
    return found, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", required=True, help="a Python that has Featuretools")
    parser.add_argument("--cutoffs", type=int, default=200, help="main rows in the case with cutoffs")
    options, tables = parser.parse_args(), load()
    few = tables | {"main": tables["main"].sample(options.cutoffs, random_state=0).reset_index(drop=True)}
    print("| Cutoffs | Main rows | Equal features | Halvard | Featuretools | and its set-up | Ratio, without set-up |")
    print("|---|---|---|---|---|---|---|")
    for case, cutoffs in ((tables, False), (few, True)):
        (found, seconds), (expected, peer) = ours(case, cutoffs), theirs(case, cutoffs, options.peer)
        varied = {name for name in expected if expected[name].nunique(dropna=False) > 1}
        assert set(found) == varied, set(found) ^ varied  # Halvard computes the constant ones too, and drops them
        for name in found:
            np.testing.assert_allclose(found[name], expected[name].astype(float), rtol=1e-6, atol=1e-6, err_msg=name)
        print(
            f"| {'per row' if cutoffs else 'none'} | {len(found):,} | {found.shape[1]} | {seconds:.2f} s "
            f"| {peer['features']:.2f} s | {peer['setup']:.2f} s | {peer['features'] / seconds:.1f} |",
            flush=True,
        )
    found, seconds = ours(tables, cutoffs=True)
    print(f"| per row | {len(found):,} | | {seconds:.2f} s | not run | | |")


if __name__ == "__main__":
    main()
