"""Writes what users store, as this version does: `python -m tests.formats.make tests/formats/N`.

Run it once for each new format, into a new folder. The old folders stand for users' files, so never write them again.
"""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from tests.formats import resources
from tests.support.cluster.tools import run

HALVARD = Path(sys.executable).with_name("halvard")
REPEATABLE = ("--trials", "2", "--jobs", "1")
MANIFEST = """\
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata: {name: bowl}
spec:
  objectives:
    - {metric: loss, direction: minimize}
  parameters:
    - {name: x, type: float, min: 0, max: 1}
    - {name: idle, type: categorical, values: [a, b]}
  fidelity: {name: epoch, max: 3}
  search: {sampler: sobol, scheduler: asha}
  budget: {trials: 20}
  trial: {function: "objective:main"}
"""
PROGRAM = """\
def main(trial):
    for epoch in range(1, trial.resource + 1):
        trial.report(step=epoch, loss=(trial.params["x"] - 0.3) ** 2 + 1 / epoch)
"""
SPACE = """\
from torch import nn
from halvard_tasks.architecture.choices import Choice

def network(shape, classes):
    return nn.Sequential(nn.Flatten(), Choice("bend", {"relu": nn.ReLU(), "gelu": nn.GELU()}), nn.Linear(64, classes))
"""


def folder(target: Path) -> None:
    for place in (Path(), target):
        (place / "study.yaml").write_text(MANIFEST)
        (place / "objective.py").write_text(PROGRAM)
    run(HALVARD, "run", "study.yaml", "--dir", "bowl")
    run(HALVARD, "steer", "bowl", "--try", "x=0.123,idle=b")
    shutil.copytree("bowl", target / "folder")


def model(target: Path, name: str, new: str | None, *options: str) -> None:
    run(HALVARD, "fit", *options, *REPEATABLE, "-o", f"{name}.halvard")
    run(HALVARD, "predict", f"{name}.halvard", *([target / new] if new else []), "-o", target / f"{name}.answers.csv")
    shutil.copy(f"{name}.halvard", target)


def tabular(target: Path) -> None:
    """A linear model is a few arrays, where trees are their library's own structures."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"size": rng.normal(size=200).round(2), "plan": rng.choice(["free", "paid"], 200)})
    rows.head(8).to_csv(target / "rows.csv", index=False)
    leaning = rows["size"] + (rows["plan"] == "free") + rng.normal(size=200) / 2
    rows.assign(left=np.where(leaning > 0.5, "yes", "no")).to_csv("churn.csv", index=False)
    model(target, "tabular", "rows.csv", "churn.csv", "--target=left", "--models=linear", "--validation=holdout")


def forecasting(target: Path) -> None:
    """These members are fitted as they forecast, so they hold nothing of any library."""
    months, ages = pd.date_range("2020-01-01", periods=48, freq="MS"), np.arange(48)
    sales = 50 + ages + 9 * np.sin(ages * np.pi / 6) + np.random.default_rng(0).normal(size=48)
    pd.DataFrame({"month": months, "sales": sales.round(1)}).to_csv("sales.csv", index=False)
    options = "--target=sales", "--time=month", "--horizon=6", "--models=naive,ar"
    model(target, "forecasting", None, "sales.csv", *options)


def network(target: Path) -> None:
    rng = np.random.default_rng(0)
    pixels, labels = rng.integers(128, size=(400, 8, 8), dtype=np.uint8), rng.integers(4, size=400)
    pixels[np.arange(400), 2 * labels] += 127
    np.savez("stripes.npz", x=pixels[8:], y=labels[8:])
    np.save(target / "images.npy", pixels[:8])
    Path("tiny.py").write_text(SPACE)
    model(target, "network", "images.npy", "stripes.npz", "--space=tiny:network")


def main(target: Path) -> None:
    target.mkdir()
    for name, resource in {"study": resources.STUDY, "trial": resources.TRIAL}.items():
        (target / f"{name}.resource.yaml").write_text(yaml.safe_dump(resource.dump()))
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for write in (folder, tabular, forecasting, network):
            write(target)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
