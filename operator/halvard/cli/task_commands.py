"""The commands for the built-in trainers, and their options."""

import math
import sys
import time
from pathlib import Path
from typing import Any

import click

from halvard.cli.options import output_option

FILE = click.Path(path_type=Path)
COUNT = click.IntRange(min=1)


class _Amount(click.FloatRange):
    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail(f"{value} is not a finite number.", param, ctx)


POSITIVE = _Amount(min=0, min_open=True)
trial_option = click.option(
    "--trial", type=click.IntRange(min=0), help="Another network of the front.  [default: the best]"
)


@click.command(short_help="Find and save a model for a table or a folder of images.")
@click.argument("data", type=FILE)
@click.option("--target", metavar="COLUMN", help="The column to predict. A table needs it.")
@click.option("--seconds", type=POSITIVE, help="For the whole command.  [default: 30, unless there is --trials]")
@click.option("--trials", type=COUNT, help="How many settings to try.")
@click.option("--jobs", type=COUNT, help="Trials at once.  [default: one for each core, if memory allows]")
@click.option("-o", "--output", type=FILE, default="model.halvard", show_default=True, help="Where to save the model.")
@click.option("--dir", "directory", type=FILE, help="Keep the study, with its trials and logs, in this new folder.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="For splits and the search.")
@click.option("--models", metavar="KIND,...", help="The kinds of model to try.  [default: those that suit]")
@click.option(
    "--problem",
    type=click.Choice(["auto", "classification", "regression"]),
    help="What kind of target it is.  [default: auto]",
)
@click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave this column out. May be repeated.")
@click.option("--group", metavar="COLUMN", help="Rows that share its value stay on one side of every split.")
@click.option("--time", metavar="COLUMN", help="Judge models on later rows. With --horizon, the time of each row.")
@click.option("--sensitive", metavar="COLUMN", help="The groups that --max-fairness-gap compares.")
@click.option(
    "--validation",
    type=click.Choice(["auto", "holdout", "cv"]),
    help="Judge by one split, or by several folds.  [default: auto]",
)
@click.option("--test-fraction", type=_Amount(0, 0.5), help="The share to score once, at the end.  [default: 0.1]")
@click.option(
    "--related",
    metavar="FILE,key=COLUMN",
    multiple=True,
    help="A table to make features from; add ,time=COLUMN ,parent=TABLE ,parent-key=COLUMN. May be repeated.",
)
@click.option("--max-model-mb", type=POSITIVE, help="Limit the saved model's size.")
@click.option("--max-inference-ms", type=POSITIVE, help="Limit the time to predict 1,000 rows.")
@click.option("--max-energy-j", type=POSITIVE, help="Limit the energy to predict 1,000 rows, or a batch of images.")
@click.option("--max-fairness-gap", type=_Amount(0), help="Limit the difference between the groups of --sensitive.")
@click.option("--horizon", type=COUNT, help="Forecast this many periods ahead. Needs --time.")
@click.option("--series", metavar="COLUMN", help="What tells the series of a forecast apart.")
@click.option("--season", type=COUNT, help="The periods in a season.  [default: by the dates]")
@click.option("--space", help="Images: chain, cell, mobile, or your own as MODULE:FUNCTION.  [default: chain]")
@click.option(
    "--method", help="Images: random, evolution, qlearning, reinforce, enas, proxyless or darts.  [default: auto]"
)
@click.option("--epochs", type=COUNT, help="Images: the length of a full training.")
@click.option("--search-epochs", type=COUNT, help="Images: the length of a search by enas, proxyless or darts.")
@click.option("--screen", metavar="PROXY", help="Images: start from the designs that synflow or naswot rates best.")
@click.option(
    "--sparsity", type=_Amount(0, 1, min_open=True, max_open=True), help="Images: the share of weights to prune."
)
@click.option("--size", type=COUNT, help="Images: scale them to this many pixels a side.")
@click.option("--flip", is_flag=True, default=None, help="Images: also train on their mirror images.")
@click.option("--max-latency-ms", type=POSITIVE, help="Images: limit the time for one, on this machine's CPU.")
def fit(data: Path, output: Path, directory: Path | None, **options: Any) -> None:
    """Find and save a model that predicts a column of DATA, which is a CSV, Parquet or Excel file.

    If DATA has a folder of images for each class, or is an .npz file, the model is a network that classifies images.
    """
    began = time.monotonic() - time.process_time()  # until now, the process has only been importing
    from halvard.cli.fit import fit, task_of
    from halvard.local.fitting import Fit

    means = {name: options.pop(name) for name in ("seconds", "trials", "jobs", "seed")}
    given = {name.removeprefix("max_"): options.pop(name) for name in list(options) if name.startswith("max_")}
    limits = {metric: most for metric, most in given.items() if most is not None}
    sys.exit(fit(Fit(*task_of(data, options), output, began, limits=limits, **means), directory))


@click.command()
@click.argument("model", type=FILE)
@click.argument("new", type=FILE, required=False)
@click.option("-o", "--output", type=FILE, help="Write to this file.")
@trial_option
def predict(model: Path, new: Path | None, output: Path | None, trial: int | None) -> None:
    """Print a prediction for each row of NEW, as CSV. A forecast needs no NEW.

    For images, NEW is a folder, one image or an .npz file.

    Loading a model runs code from it, so use only those that you trust.
    """
    from halvard.cli import models

    models.predict(model, new, output, trial)


@click.command()
@click.argument("model", type=FILE)
@click.argument("directory", type=FILE)
@trial_option
def export(model: Path, directory: Path, trial: int | None) -> None:
    """Write a network in a form that runs without Halvard.

    DIRECTORY gets its architecture, its weights and a torch.export program. MODEL is what a search for images saved.
    """
    from halvard.cli import models

    models.export(model, directory, trial)


@click.command()
@click.argument("model", type=FILE)
@output_option
def leaderboard(model: Path, output: str) -> None:
    """Show what was tried for a saved model, and its scores."""
    from halvard.cli import models

    models.leaderboard(model, output)
