"""AutoETS's turn in `benchmarks.forecasts`: forecasts train.csv into guess.csv, in the working directory."""

import sys
import time
from pathlib import Path

import pandas as pd
from statsforecast.models import AutoETS

horizon, season = map(int, sys.argv[1:])
series = pd.read_csv("train.csv").groupby("series")["value"]
began = time.perf_counter()
guesses = [AutoETS(season).forecast(values.to_numpy(float), horizon)["mean"] for _, values in series]
Path("seconds").write_text(str(time.perf_counter() - began))
pd.DataFrame(guesses).stack().to_csv("guess.csv", header=["forecast"], index=False)
