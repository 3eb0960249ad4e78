"""Two objectives: Halvard's hypervolume after half the trials that Optuna gets: python -m benchmarks.fronts"""

import numpy as np

from benchmarks import command
from benchmarks.studies import HALVARD, NAMES, minimise
from halvard.search.pareto import hypervolume

PEERS = ["tpe", "nsga2", "nsga2-small", "gp"]


def zdt1(x: np.ndarray) -> tuple[float, float]:
    distance = 1 + 9 * x[1:].mean()
    return x[0], distance - np.sqrt(x[0] * distance)


def branin_currin(x: np.ndarray) -> tuple[float, float]:
    a, b = x
    u, v = 15 * a - 5, 15 * b
    branin = (v - 5.1 * u**2 / (4 * np.pi**2) + 5 * u / np.pi - 6) ** 2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(u) + 10
    ratio = np.polyval([2300, 1900, 2092, 60], a) / np.polyval([100, 500, 4, 20], a)
    return branin, (1 - np.exp(-0.5 / max(b, 1e-12))) * ratio


def dtlz2(x: np.ndarray) -> tuple[float, float]:
    radius, angle = 1 + np.sum((x[1:] - 0.5) ** 2), x[0] * np.pi / 2
    return radius * np.cos(angle), radius * np.sin(angle)


# With their dimensions and customary reference points.
PROBLEMS = {
    "zdt1": (zdt1, 6, (11, 11)),
    "branin-currin": (branin_currin, 2, (18, 6)),
    "dtlz2": (dtlz2, 6, (1.1, 1.1)),
}


def volumes(setup: str, name: str, counts: list[int], seed: int) -> list[float]:
    """The hypervolume of everything tried, after each of these numbers of trials in one study."""
    function, dimensions, reference = PROBLEMS[name]
    losses = minimise(setup, function, dimensions, max(counts), seed, objectives=2)
    return [hypervolume(losses[:count], np.array(reference, float)) for count in counts]


def main() -> None:
    parser = command.parser(__doc__, seeds=5)
    parser.add_argument("--trials", type=int, default=100, help="Optuna's; Halvard gets half")
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--optuna", nargs="*", choices=PEERS, default=PEERS)
    args = command.start(parser)
    half, rows, apart = args.trials // 2, command.table(), command.table()
    for setup in (HALVARD, *args.optuna):
        # The GP is no default of Optuna's and is slow, so it is shown apart, and at Halvard's count too.
        counts = {HALVARD: [half], "gp": [half, args.trials]}.get(setup, [args.trials])
        for name in args.problems:
            for seed in args.seeds:
                for count, volume in zip(counts, volumes(setup, name, counts, seed), strict=True):
                    (apart if setup == "gp" else rows)[f"{NAMES[setup]} at {count}"][name].append(volume)
    command.show("Hypervolume (higher is better), at a number of trials", rows)
    if apart:
        command.show("The same for Optuna's GP", apart)


if __name__ == "__main__":
    main()
