"""Do the proxies rank random designs as training does? `python -m benchmarks.proxies`"""

import random

import click
import torch
from scipy.stats import spearmanr

from benchmarks import fashion
from halvard_tasks.architecture import spaces
from halvard_tasks.architecture.choices import fixed, menu, random_design
from halvard_tasks.architecture.proxies import IMAGES, PROXIES
from halvard_tasks.architecture.training import Trainer, judge


@click.command()
@click.option("--space", default="chain")
@click.option("--designs", default=24)
@click.option("--images", default=6_000, help="To train each on, for one epoch.")
def main(space: str, designs: int, images: int) -> None:
    torch.manual_seed(0)
    data, rng = fashion.load(), random.Random(0)
    supernet = spaces.build(space, data.shape, len(data.classes))
    batch, _ = next(data.train.batches(IMAGES))
    rows, accuracies = [], []
    for seed in range(designs):
        network = fixed(supernet, random_design(menu(supernet), rng))
        scores = {name: proxy(network, batch) for name, proxy in PROXIES.items()}
        rows.append(scores | {"weights": sum(weight.numel() for weight in network.parameters())})
        Trainer(network, data.train[:images], 1, seed).epoch()
        accuracies.append(judge(network, data.validation)["accuracy"])
    print(f"{space}: accuracy from {min(accuracies):.1%} to {max(accuracies):.1%}")
    for name in rows[0]:
        correlation = spearmanr([row[name] for row in rows], accuracies)
        print(f"  {name:8} Spearman {correlation.statistic:+.2f} (p = {correlation.pvalue:.2g})")


if __name__ == "__main__":
    main()
