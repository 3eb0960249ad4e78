"""The CPU time of a suggestion, ask and tell, over a whole study: python -m benchmarks.suggestions

Optuna uses its GP up to 100 trials, and TPE beyond. Past 1,000 trials only the first function and seed are run.
"""

import time
from collections.abc import Callable

import numpy as np

from benchmarks import command
from benchmarks.studies import HALVARD, NAMES, minimise

DIMENSIONS = 8
WARM_UP = 12  # trials: enough to get past the random start, and so to pay for every import


# Each is 0 at its optimum, which is where `offset` is 0.
def rosenbrock(offset: np.ndarray) -> float:
    x = 1 + 4 * offset
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def ackley(offset: np.ndarray) -> float:
    x = 65.536 * offset
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(np.mean(x**2))) - np.exp(np.mean(np.cos(2 * np.pi * x)))


def styblinski_tang(offset: np.ndarray) -> float:
    x = 10 * offset - 2.903534
    return np.sum((x**4 - 16 * x**2 + 5 * x) / 2 + 39.166166)


# With the range of each coordinate of the optimum. Styblinski-Tang's keeps its false minima inside the cube.
FUNCTIONS = {
    "rosenbrock": (rosenbrock, (0.2, 0.8)),
    "ackley": (ackley, (0.2, 0.8)),
    "styblinski-tang": (styblinski_tang, (0.1, 0.3)),
}


def shifted(name: str, seed: int) -> Callable[[np.ndarray], float]:
    function, bounds = FUNCTIONS[name]
    # A stream of its own, or a tuner with the same seed could draw its first trial from the same numbers.
    optimum = np.random.default_rng(seed).spawn(1)[0].uniform(*bounds, DIMENSIONS)
    return lambda x: function(x - optimum)


def measure(setup: str, name: str, trials: int, seed: int) -> tuple[float, float]:
    """Milliseconds a trial, of which the function takes about 0.02, and the best value."""
    function, began = shifted(name, seed), time.process_time()
    losses = minimise(setup, function, DIMENSIONS, trials, seed)
    return 1000 * (time.process_time() - began) / len(losses), losses.min()


def main() -> None:
    parser = command.parser(__doc__, seeds=3)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1_000, 10_000])
    parser.add_argument("--functions", nargs="+", choices=FUNCTIONS, default=list(FUNCTIONS))
    parser.add_argument("--everything", action="store_true", help="every function and seed at every size")
    args = command.start(parser)
    for size in args.sizes:
        count, rows = None if size <= 1_000 or args.everything else 1, command.table()
        for setup in (HALVARD, "gp" if size <= 100 else "tpe"):
            measure(setup, args.functions[0], WARM_UP, 0)
            for seed in args.seeds[:count]:
                results = {name: measure(setup, name, size, seed) for name in args.functions[:count]}
                rows[NAMES[setup]]["ms a suggestion"].append(np.mean([took for took, _ in results.values()]))
                for name, (_, best) in results.items():
                    rows[NAMES[setup]][f"best {name}"].append(best)
        command.show(f"{size:,} trials in {DIMENSIONS} dimensions", rows, digits=2)


if __name__ == "__main__":
    main()
