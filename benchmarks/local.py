"""Trials a second for a function that does nothing, beside Optuna and Ray Tune: python -m benchmarks.local

Each tool runs a random search with two workers and keeps its results on disk, as a command of its own in a new folder,
so its start-up counts. Ray runs in a network namespace that has only loopback, which needs `unshare` and `ip`.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import command

WORKERS = 2
HALVARD = str(Path(sys.executable).with_name("halvard"))
NO_NETWORK = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]

OPTUNA = """
import multiprocessing, sys
import optuna

def study():
    return optuna.create_study(
        study_name="nothing", storage="sqlite:///study.db", sampler=optuna.samplers.RandomSampler(), load_if_exists=True
    )

def work(trials):
    study().optimize(lambda trial: trial.suggest_float("x", 0, 1), n_trials=trials)

if __name__ == "__main__":
    trials, workers = map(int, sys.argv[1:])
    study()
    with multiprocessing.get_context("fork").Pool(workers) as pool:
        pool.map(work, [len(range(first, trials, workers)) for first in range(workers)])
    assert len(study().get_trials(False, [optuna.trial.TrialState.COMPLETE])) == trials
"""

RAY = """
import os, sys
import ray
from ray import tune

trials, workers = map(int, sys.argv[1:])
ray.init(num_cpus=workers, include_dashboard=False, _node_ip_address="127.0.0.1", _temp_dir=os.path.abspath("ray"))
results = tune.Tuner(
    lambda config: {"loss": config["x"]},
    param_space={"x": tune.uniform(0, 1)},
    tune_config=tune.TuneConfig(num_samples=trials, reuse_actors=True, metric="loss", mode="min"),
    run_config=tune.RunConfig(storage_path=os.path.abspath("results"), verbose=0),
).fit()
assert results.num_terminated == trials
"""


def halvard(folder: Path, trials: int) -> list[str]:
    spec = {
        "objectives": [{"metric": "loss", "direction": "minimize"}],
        "parameters": [{"name": "x", "type": "float", "min": 0, "max": 1}],
        "search": {"sampler": "random"},
        "budget": {"trials": trials, "failedTrials": 1},
        "parallelism": WORKERS,
        "trial": {"function": "nothing:main"},
    }
    study = {"apiVersion": "halvard.dev/v1alpha1", "kind": "Study", "metadata": {"name": "nothing"}, "spec": spec}
    (folder / "study.yaml").write_text(json.dumps(study))
    (folder / "nothing.py").write_text("def main(trial): return trial.params['x']")
    return [HALVARD, "run", "study.yaml"]


def peer(program: str, prefix: list[str]) -> Callable[[Path, int], list[str]]:
    def prepare(folder: Path, trials: int) -> list[str]:
        (folder / "search.py").write_text(program)
        return [*prefix, sys.executable, "search.py", str(trials), str(WORKERS)]

    return prepare


TOOLS = {"halvard": halvard, "optuna": peer(OPTUNA, []), "ray": peer(RAY, NO_NETWORK)}


def measure(tool: str, trials: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        arguments = TOOLS[tool](Path(folder), trials)
        environment = os.environ | {"RAY_USAGE_STATS_ENABLED": "0"}
        began, cpu_before = time.perf_counter(), _cpu_seconds()
        code = subprocess.call(arguments, cwd=folder, env=environment, stdout=output, stderr=output)
        seconds, cpu = time.perf_counter() - began, _cpu_seconds() - cpu_before
        if code:
            output.seek(0)
            sys.exit(f"{output.read()[-3000:]}\n{tool} failed with exit code {code}.")
    return {"trials a second": trials / seconds, "CPU ms a trial": 1000 * cpu / trials}


def _cpu_seconds() -> float:
    """Of the descendants that were waited for. Ray does not wait for its actors, so its figure is a lower bound."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    args = parser.parse_args()
    rows = command.table()
    for _ in range(args.repeats):
        for tool in args.tools:  # in turns, so that a busy spell of the machine falls on all
            for column, value in measure(tool, args.trials).items():
                rows[tool][column].append(value)
    for row in rows.values() if "halvard" in args.tools else ():
        pairs = zip(rows["halvard"]["trials a second"], row["trials a second"], strict=True)
        row["Halvard's lead"] = [ours / theirs for ours, theirs in pairs]
    command.show(f"{args.trials} trials that do nothing, on {WORKERS} workers", rows, digits=1)


if __name__ == "__main__":
    main()
