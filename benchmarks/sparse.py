"""Does a search for activations beat plain pruning, at equal training? `python -m benchmarks.sparse`"""

import copy
import time

import click
import torch

from benchmarks import fashion
from halvard_tasks.architecture import spaces
from halvard_tasks.architecture.choices import fixed, menu
from halvard_tasks.architecture.data import Data
from halvard_tasks.architecture.sparse import Sparsifier, sparsity
from halvard_tasks.architecture.sparse.pruning import masked_trainer, prune
from halvard_tasks.architecture.training import Trainer, judge


@click.command()
@click.option("--share", default=0.95, help="Of the weights, to remove.")
@click.option("--images", default=10_000)
@click.option("--epochs", default=2, help="Before pruning, and again after it.")
@click.option("--seeds", default=3)
def main(share: float, images: int, epochs: int, seeds: int) -> None:
    whole = fashion.load()
    data = Data(whole.train[:images], whole.validation, whole.test, whole.classes)

    def trained(trainer: Trainer) -> torch.nn.Module:
        for _ in range(epochs):
            trainer.epoch()
        return trainer.network

    for seed in range(seeds):
        torch.manual_seed(seed)
        space = spaces.build("chain", data.shape, len(data.classes))
        dense = fixed(space, dict(zip(menu(space), ["conv3", "skip"] * 3, strict=True)))
        plain = copy.deepcopy(trained(Trainer(dense, data.train, epochs, seed)))
        prune(plain, share)
        trained(masked_trainer(plain, data.train, epochs, seed))
        began, sparsifier = time.process_time(), Sparsifier(dense, data, share, seed)
        searched = sparsifier.run(epochs)
        print(f"seed {seed}: {time.process_time() - began:.0f} s for {' '.join(sparsifier.activations.values())}")
        for name, network in {"dense": dense, "pruned": plain, "searched": searched}.items():
            print(
                f"  {name:9}{judge(network, data.test)['accuracy']:.2%}, sparsity {sparsity(network):.2%}", flush=True
            )


if __name__ == "__main__":
    main()
