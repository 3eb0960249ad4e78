"""Weight sharing against random designs at equal compute, on Fashion-MNIST: python -m benchmarks.sharing

Each method searches a part of the training images. Random search gets the CPU seconds that the method took: it trains
random designs briefly and keeps the best on validation images. Every winner is then trained alike, from scratch, on all
training images, as are a few designs drawn blindly. Test images are used only for the figures printed.
"""

import argparse
import functools
import itertools
import multiprocessing
import random
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass, replace

import torch
from torch import nn

from benchmarks import fashion
from halvard_tasks.architecture import sharing, spaces
from halvard_tasks.architecture.choices import Design, fixed, menu, random_design
from halvard_tasks.architecture.data import Data, Split
from halvard_tasks.architecture.training import Trainer, judge

load = functools.cache(fashion.load)


@dataclass(frozen=True)
class Found:
    by: str
    design: Design
    seconds: float = 0


@dataclass(frozen=True)
class Contest:
    space: str
    seed: int
    epochs: int
    images: int
    search_epochs: int
    search_images: int
    brief_images: int

    def supernet(self) -> nn.Module:
        data = load()
        torch.manual_seed(self.seed)
        return spaces.build(self.space, data.shape, len(data.classes))

    def part(self, images: int) -> Data:
        return replace(load(), train=load().train[:images])

    def drawn(self, purpose: str) -> Iterator[Design]:
        offered, rng = menu(self.supernet()), random.Random(f"{purpose} {self.seed}")
        return (random_design(offered, rng) for _ in itertools.count())

    def accuracy(self, network: nn.Module, images: int, epochs: int, judged: Split) -> float:
        trainer = Trainer(network, load().train[:images], epochs, self.seed)
        while trainer.done < epochs:
            trainer.epoch()
        return judge(network, judged)["accuracy"]

    def search(self, method: str) -> Found:
        search = sharing.METHODS[method](self.supernet(), self.part(self.search_images), self.search_epochs, self.seed)
        began = time.process_time()
        while search.done < self.search_epochs:
            search.epoch()
        return Found(method, search.design(), time.process_time() - began)

    def search_at_random(self, rival: Found) -> Found:
        """The design in training when the time runs out still counts, which favours random search."""
        supernet, designs = self.supernet(), self.drawn(rival.by)
        tried: list[tuple[float, Design]] = []
        began = time.process_time()
        while not tried or time.process_time() - began < rival.seconds:
            design = next(designs)
            judged = load().validation[: self.brief_images // 2]
            tried.append((self.accuracy(fixed(supernet, design), self.brief_images, 1, judged), design))
        _, best = max(tried, key=lambda pair: pair[0])
        return Found(f"best of {len(tried)} random, in {rival.by}'s time", best, time.process_time() - began)

    def retrain(self, design: Design, split: str) -> tuple[float, float]:
        """Accuracy, and CPU seconds."""
        network, began = fixed(self.supernet(), design), time.process_time()
        return self.accuracy(network, self.images, self.epochs, getattr(load(), split)), time.process_time() - began


def compare(contest: Contest, blind: int, split: str) -> None:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(2, context, torch.set_num_threads, (1,)) as pool:
        retrained: dict[str, Future[tuple[float, float]]] = {}

        def retrain(found: Found) -> tuple[Found, Future[tuple[float, float]]]:
            if (key := str(found.design)) not in retrained:
                retrained[key] = pool.submit(contest.retrain, found.design, split)
            return found, retrained[key]

        rows, rivals = [], []
        for found in pool.map(contest.search, sharing.METHODS):
            rivals.append(pool.submit(contest.search_at_random, found))
            rows.append(retrain(found))
        rows += [retrain(rival.result()) for rival in rivals]
        draws = [retrain(Found("one random", design)) for design in itertools.islice(contest.drawn("blind"), blind)]
        print(f"| Found by | Search, CPU s | Training, CPU s | Accuracy, {split} | Design |\n|---|--:|--:|--:|---|")
        for found, result in rows + draws:
            (accuracy, seconds), options = result.result(), " ".join(found.design.values())
            print(f"| {found.by} | {found.seconds:.0f} | {seconds:.0f} | {accuracy:.2%} | {options} |", flush=True)
    if draws:
        accuracy, seconds = map(statistics.mean, zip(*(result.result() for _, result in draws), strict=True))
        print(f"| mean of {blind} random | 0 | {seconds:.0f} | {accuracy:.2%} | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--space", default="chain")
    parser.add_argument(
        "--split", choices=["test", "validation"], default="test", help="what to report; tune on the second"
    )
    for name, default, meaning in [
        ("seed", 1000, "the methods were tuned on seeds below 1000"),
        ("epochs", 3, "of each retraining"),
        ("images", 55_000, "of each retraining"),
        ("search-epochs", 3, "of each method"),
        ("search-images", 16_384, "of each method"),
        ("brief-images", 4096, "that random search trains a design on, once"),
        ("blind", 5, "random designs to retrain with no search"),
    ]:
        parser.add_argument(f"--{name}", type=int, default=default, help=f"{meaning} (default {default})")
    settings = vars(parser.parse_args())
    blind, split = settings.pop("blind"), settings.pop("split")
    compare(Contest(**settings), blind, split)


if __name__ == "__main__":
    main()
