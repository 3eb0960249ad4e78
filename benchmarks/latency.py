"""Latency tables against the clock, and a search for each of two targets: python -m benchmarks.latency

What is timed is always the exported program, on one thread of the CPU.
"""

import argparse
import random
from functools import partial

import numpy as np
import torch

from benchmarks import command, fashion
from halvard_tasks.architecture import sharing, spaces
from halvard_tasks.architecture.choices import fixed, menu, random_design
from halvard_tasks.architecture.data import Data
from halvard_tasks.architecture.hardware import serving, table, timing
from halvard_tasks.architecture.training import Trainer, judge

SHAPE, CLASSES, CPU = (1, 28, 28), 10, torch.device("cpu")
BATCHES = 1, 256


def clocked(programs: list, batch: int, rounds: int, keep_memory: bool = True) -> np.ndarray:
    images, times = serving.pixels(SHAPE, batch, CPU), [[] for _ in programs]
    with serving.serving(1, keep_memory):
        for _ in range(rounds):
            for program, own in zip(programs, times, strict=True):
                own += serving.turn(partial(serving.pass_ms, program, images))
    return np.array([timing.undisturbed(own) for own in times])


def errors(name: str, count: int, seed: int) -> dict:
    """The designs are drawn afresh, not as the table draws those that it times."""
    supernet, rng = spaces.build(name, SHAPE, CLASSES), random.Random(f"fresh {seed}")
    designs = [random_design(menu(supernet), rng) for _ in range(count)]
    programs = [serving.exported(fixed(supernet, design), SHAPE, CPU) for design in designs]
    rows = {}
    for batch in BATCHES:
        measured = table.measure(supernet, SHAPE, batch, CPU, 1)
        predicted = np.array([measured.latency_ms(design) for design in designs])
        real = clocked(programs, batch, 100 if batch == 1 else 40)
        usual = clocked(programs, batch, 5 if batch == 1 else 3, keep_memory=False)
        error, usual_error = (100 * abs(predicted / times - 1) for times in (real, usual))
        rows[f"{name}, batch {batch}"] = {
            "fastest ms": [real.min()],
            "slowest ms": [real.max()],
            "mean error %": [error.mean()],
            "worst %": [error.max()],
            "mean, memory not kept": [usual_error.mean()],
            "worst, memory not kept": [usual_error.max()],
        }
    return rows


def winners(args: argparse.Namespace) -> None:
    whole = fashion.load()
    data = Data(whole.train[: args.images], whole.validation, whole.test, whole.classes)
    supernet, rows, designs, programs = spaces.build(args.space, SHAPE, CLASSES), {}, [], []
    for batch in BATCHES:
        measured = table.measure(supernet, SHAPE, batch, CPU, 1)
        least, usual = (sum(of(list(each.values())) for each in measured.options.values()) for of in (min, np.mean))
        target = measured.fixed_ms + least + args.share * (usual - least)
        latency = sharing.Latency(measured.options, measured.fixed_ms, target)
        search = sharing.METHODS["proxyless"](supernet, data, args.epochs, args.seed, latency=latency)
        for _ in range(args.epochs):
            search.epoch()
        designs.append(search.design())
        print(f"Winner for batch {batch}:", *designs[-1].values(), flush=True)
        trainer = Trainer(fixed(supernet, designs[-1]), data.train, args.epochs, args.seed)
        for _ in range(args.epochs):
            trainer.epoch()
        programs.append(serving.exported(trainer.network, SHAPE, CPU))
        rows[f"for batch {batch}"] = {
            "test accuracy": [judge(trainer.network, data.test)["accuracy"]],
            "target ms": [target],
            "predicted ms": [measured.latency_ms(designs[-1])],
        }
    faster = []
    for own, batch in enumerate(BATCHES):
        times = clocked(programs, batch, 100 if batch == 1 else 20)
        faster.append(bool(times.argmin() == own))
        for row, ms in zip(rows.values(), times, strict=True):
            row[f"ms at batch {batch}"] = [ms]
    command.show(f"ProxylessNAS in {args.space}, on {measured.hardware}", rows)
    print(f"The winners differ: {designs[0] != designs[1]}. Each is the faster on its own target: {all(faster)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["errors", "winners"])
    parser.add_argument("--networks", type=int, default=8, help="fresh ones for each space")
    parser.add_argument("--space", default="cell", help="to search in")
    parser.add_argument(
        "--share", type=float, default=0.3, help="a target, from the fastest design (0) to the mean (1)"
    )
    parser.add_argument("--images", type=int, default=8000)
    parser.add_argument("--epochs", type=int, default=4)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    if args.only != "winners":
        rows = {key: row for name in spaces.SPACES for key, row in errors(name, args.networks, args.seed).items()}
        command.show(f"The table against {args.networks} fresh random networks", rows, 2)
    if args.only != "errors":
        winners(args)


if __name__ == "__main__":
    main()
