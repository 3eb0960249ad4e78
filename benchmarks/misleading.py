"""Low fidelities that mislead on purpose: python -m benchmarks.misleading

With them and twice the budget, Halvard should be no worse than without them.
"""

from collections.abc import Sequence

import numpy as np

from benchmarks import command, studies
from benchmarks.simulation import Task, label, simulate
from benchmarks.studies import HALVARD
from halvard.api.base import Params

DIMENSIONS = 5
EPOCHS = 27
PEERS = {"gp": "none", "tpe": "none", "tpe-median": "continue", "tpe-hyperband": "continue"}


def bowl(offset: np.ndarray) -> float:
    """From 0 towards 1, and steeper along some axes than others."""
    return 1 - np.exp(-np.sum(np.geomspace(4, 0.5, DIMENSIONS) * offset**2))


# Every curve falls throughout, and ends at the value of the bowl. `done` is the share of the training behind it.
def elsewhere(x: np.ndarray, optimum: np.ndarray, done: np.ndarray) -> np.ndarray:
    """The early optimum is half the range away on every axis."""
    return done * bowl(x - optimum) + (1 - done) * (1 + bowl(x - (optimum + 0.5) % 1))


def reversed_ranks(x: np.ndarray, optimum: np.ndarray, done: np.ndarray) -> np.ndarray:
    """The better a setting ends, the more slowly it learns, as with a small learning rate."""
    floor = bowl(x - optimum)
    return floor + (2 - floor) * (1 - done) ** (0.5 + 12 * floor)


CURVES = {"optimum elsewhere": elsewhere, "ranks reversed": reversed_ranks}


def task(name: str, seed: int) -> Task:
    optimum = np.random.default_rng(seed).spawn(1)[0].uniform(0.15, 0.85, DIMENSIONS)

    def losses(params: Params, epochs: Sequence[int]) -> np.ndarray:
        return CURVES[name](studies.point(params), optimum, np.divide(epochs, EPOCHS))

    median = np.median([bowl(x - optimum) for x in np.random.default_rng(0).random((500, DIMENSIONS))])
    return Task(name, studies.cube(DIMENSIONS), losses, 1, EPOCHS, resumable=True, best=0, median=float(median))


def main() -> None:
    parser = command.parser(__doc__, seeds=10)
    parser.add_argument("--budget", type=int, default=20, help="full trainings without the fidelity")
    parser.add_argument("--optuna", nargs="*", choices=PEERS, default=list(PEERS))
    args = command.start(parser)
    tuners = [(HALVARD, "none"), (HALVARD, "continue"), (HALVARD, "resume"), *((s, PEERS[s]) for s in args.optuna)]
    for name in CURVES:
        rows = command.table()
        for setup, mode in tuners:
            budget = args.budget if mode == "none" else 2 * args.budget
            regrets = [simulate(task(name, seed), setup, mode, budget, seed).regret for seed in args.seeds]
            rows[f"{label(setup, mode)} at {budget}"]["regret"] = regrets
        command.compare(rows, next(iter(rows)), "regret", "minus the first")
        command.show(f"{name.capitalize()}, at a budget in full trainings", rows, digits=4)


if __name__ == "__main__":
    main()
