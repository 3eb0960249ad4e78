"""Nearest neighbours, with click."""

import click
import numpy as np


@click.command()
@click.option("--neighbours", "-k", default=3)
@click.option("--norm", type=click.Choice(["manhattan", "euclidean"]), default="euclidean")
@click.option("--verbose", is_flag=True)
def main(neighbours, norm, verbose):
    random = np.random.default_rng(0)
    x = random.normal(size=(700, 4))
    y = x[:, 0] * x[:, 1] + x[:, 2] + random.normal(0, 0.7, 700) > 0
    distances = np.linalg.norm(x[400:, None] - x[None, :400], 1 if norm == "manhattan" else 2, axis=2)
    votes = y[distances.argsort(1)[:, :neighbours]].mean(1) > 0.5
    click.echo(f"Accuracy: {(votes == y[400:]).mean():.2%}")


main()
