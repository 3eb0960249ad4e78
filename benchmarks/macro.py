"""Architecture search on NAS-Bench-Macro: python -m benchmarks.macro DATA_FOLDER

The folder holds `table.json`, the table of all 6,561 networks from github.com/xiusu/NAS-Bench-Macro. Regret is 0 for
the best network and 1 for the median one. Each budget is a study of its own, as the samplers pace themselves by it.
"""

import json
import statistics
from pathlib import Path

from benchmarks import command
from halvard import Search

SAMPLERS = ["random", "evolution", "qlearning", "reinforce", "auto"]
LAYERS = [{"name": f"layer_{layer}", "type": "categorical", "values": ["0", "1", "2"]} for layer in range(8)]
LONG_RANDOM = 1_000


def regret(accuracies: dict[str, float], sampler: str, trials: int, seed: int) -> float:
    search = Search(
        {
            "objectives": [{"metric": "accuracy", "direction": "maximize"}],
            "parameters": LAYERS,
            "search": {"sampler": sampler, "seed": seed},
            "budget": {"trials": trials},
        }
    )
    while job := search.ask():
        search.report(job.trial, None, {"accuracy": accuracies["".join(job.params.values())]})
        search.finish(job.trial)
    best = max(accuracies.values())
    return (best - search.best.score) / (best - statistics.median(accuracies.values()))


def load(folder: Path) -> dict[str, float]:
    return {network: row["mean_acc"] for network, row in json.loads((folder / "table.json").read_text()).items()}


def main() -> None:
    parser = command.parser(__doc__, seeds=20)
    parser.add_argument("data", type=Path)
    parser.add_argument("--samplers", nargs="+", default=SAMPLERS)
    parser.add_argument("--budgets", nargs="+", type=int, default=[50, 100, 200])
    args = command.start(parser)
    accuracies, rows = load(args.data), command.table()
    for sampler in args.samplers:
        for trials in args.budgets + [LONG_RANDOM] * (sampler == "random"):
            rows[sampler][f"{trials:,}"] = [regret(accuracies, sampler, trials, seed) for seed in args.seeds]
    command.show("Regret by the number of networks evaluated", rows, digits=4)


if __name__ == "__main__":
    main()
