"""How right importances are on functions with known answers, and how quick, beside Optuna's fANOVA on the same trials.

The error is the largest difference from a true share, in points. Optuna scales its shares to sum to 1, so it is
compared with the truth scaled likewise. A study that Halvard declines to explain counts as all shares being 0.
"""

import multiprocessing
import signal
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks import command
from benchmarks.known import FUNCTIONS, searched
from halvard.insight.explanations import explain, importance
from halvard.insight.results import Results


def error(found: dict[str, float], truth: dict[str, float]) -> float:
    return 100 * max(abs(found.get(name, 0) - share) for name, share in truth.items())


def peer(results: Results) -> Callable[[], dict[str, float]]:
    """Copies the trials, and returns the part to time."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    ranges: dict[str, Any] = {
        each.name: optuna.distributions.CategoricalDistribution(each.values)
        if each.values
        else optuna.distributions.FloatDistribution(*map(float, each.landmarks), log=each.log)
        for each in results.spec.parameters
    }
    study = optuna.create_study()
    study.add_trials(
        optuna.trial.create_trial(
            params=best.params, distributions={name: ranges[name] for name in best.params}, value=best.score
        )
        for best in results.ranked
    )
    evaluator = optuna.importance.FanovaImportanceEvaluator(seed=0)
    return partial(optuna.importance.get_param_importances, study, evaluator=evaluator)


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def seconds_within(work: Callable[[], object], limit: float) -> str:
    """Of processor time, like the others, so that a busy machine cannot flatter either side."""
    context = multiprocessing.get_context("fork")
    spent = context.Value("d", 0.0, lock=False)

    def timed() -> None:
        signal.setitimer(signal.ITIMER_PROF, limit)  # its signal ends the process
        spent.value = seconds(work)

    process = context.Process(target=timed)
    process.start()
    process.join()
    if process.exitcode == -signal.SIGPROF:
        return f"over {limit:g} s (stopped)"
    if process.exitcode:
        raise SystemExit("Optuna's fANOVA failed.")
    return f"{spent.value:.2f} s"


def main() -> None:
    parser = command.parser(__doc__, seeds=3)
    parser.add_argument("--trials", type=int, default=100, help="in each study for accuracy (default: %(default)s)")
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 10_000], help="of the studies for speed")
    parser.add_argument("--limit", type=float, default=10, help="seconds that Optuna may take (default: %(default)s)")
    args, rows = command.start(parser), command.table()
    for name, known in FUNCTIONS.items():
        scaled = {parameter: share / sum(known.shares.values()) for parameter, share in known.shares.items()}
        for seed in args.seeds:
            results = searched(known, args.trials, seed)
            found = explain(results)
            rows[name]["Halvard"].append(error(found["importance"], known.shares))
            rows[name]["Optuna"].append(error(peer(results)(), scaled))
            rows[name]["said to be unknown"].append(100 if found["note"] else 100 * found["unknown"])
    command.show(f"Error after {args.trials} trials of the default search", rows, digits=1)
    known = FUNCTIONS["ten bowls"]
    for size in args.sizes:
        results = searched(known, size, args.seeds[0], "random")
        ours, whole = (seconds(partial(work, Results(results.study, results.trials))) for work in (importance, explain))
        print(f"\n{size:,} random trials of ten bowls, error {error(importance(results), known.shares):.1f}")
        print(f"Halvard: importances {ours:.2f} s, the whole explanation {whole:.2f} s")
        print(f"Optuna: importances {seconds_within(peer(results), args.limit)}", flush=True)


if __name__ == "__main__":
    main()
