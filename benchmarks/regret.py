"""The regret of the winner on twelve surrogate tasks: python -m benchmarks.regret DATA_FOLDER --save regret.json

To draw what was saved: python -m benchmarks.regret --load regret.json --peers peers.json --plot regret.svg
"""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import command, suite
from benchmarks.simulation import MODES, Task, label, simulate
from benchmarks.studies import HALVARD

HEADLINE = [("resume", 10), ("continue", 15), ("resume", 30), ("none", 30)]
PEER_BUDGET = 30

Run = dict[str, Any]
Curves = dict[str, dict[str, np.ndarray]]  # peer, scenario, then the regret at budgets 1, 2, ...


def measure(tasks: Sequence[Task], setup: str, mode: str, budget: int, seeds: range) -> Run:
    scores = [
        suite.Score(task.name, seed, simulate(task, setup, mode, budget, task_seed).regret)
        for seed in seeds
        for task, task_seed in suite.seeded(tasks, seed)
    ]
    return {"tuner": label(setup, mode), "budget": budget, "scenarios": suite.by_scenario(scores), "scores": scores}


def peer_curves(path: Path) -> Curves:
    """The full-resource regret of each peer's incumbent. It need not have been trained in full, which favours them."""
    curves = {}
    for peer, results in json.loads(path.read_text())["peers"].items():
        points = (
            suite.Score(task, budget, regret)  # budgets stand where seeds do, to get a mean for each
            for task, curve in results["tasks"].items()
            for budget, regret in enumerate(curve["full"])
        )
        curves[peer] = {scenario: np.array(means) for scenario, means in suite.by_scenario(points).items()}
    return curves


def rows(runs: Sequence[Run], peers: Curves) -> Iterator[tuple[str, dict[str, list[float]]]]:
    for run in runs:
        yield f"{run['tuner']} at {run['budget']}", run["scenarios"]
    if peers:
        finals = defaultdict(list)
        for scenario, curve in itertools.chain.from_iterable(curves.items() for curves in peers.values()):
            finals[scenario].append(curve[PEER_BUDGET - 1])
        yield f"Best recorded peer at {PEER_BUDGET}", {scenario: [min(each)] for scenario, each in finals.items()}


def main() -> None:
    parser = command.parser(__doc__, seeds=10)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("folder", nargs="?", type=Path, metavar="DATA_FOLDER")
    source.add_argument("--load", nargs="+", type=Path, default=[], help="saved results, in place of a run")
    parser.add_argument("--modes", nargs="+", choices=MODES, help=f"without this or --budgets, it runs {HEADLINE}")
    parser.add_argument("--budgets", nargs="+", type=int, help="in full trainings")
    parser.add_argument("--optuna", nargs="*", choices=["gp", "tpe"], default=["gp"], help="run at the largest budget")
    parser.add_argument("--save", type=Path, help="where to write the results as JSON")
    parser.add_argument("--peers", type=Path, help="recorded curves of other tuners")
    parser.add_argument("--plot", type=Path, help="where to draw the curves")
    args = command.start(parser)

    runs = [run for path in args.load for run in json.loads(path.read_text())]
    peers = peer_curves(args.peers) if args.peers else {}
    if args.folder:
        tasks, plan = suite.load(args.folder), HEADLINE
        if args.modes or args.budgets:
            plan = list(itertools.product(args.modes or MODES, args.budgets or [10, 15, 30]))
        largest = max(budget for _, budget in plan)
        for entry in [*((HALVARD, *pair) for pair in plan), *((setup, "none", largest) for setup in args.optuna)]:
            runs.append(measure(tasks, *entry, args.seeds))
            if args.save:  # after each, since the whole takes long
                args.save.write_text(json.dumps(runs) + "\n")
    command.show("Regret of the winner, at a budget in full trainings", dict(rows(runs, peers)))
    if args.plot:
        from benchmarks import plot

        plot.draw(runs, peers, args.plot)


if __name__ == "__main__":
    main()
