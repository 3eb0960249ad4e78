"""The training time that Halvard needs to match Optuna's best setup, on real jobs: python -m benchmarks.training

One trial runs at a time, each from a new seed. The clock counts only the CPU time of training, not of validating or
of the tuner, so no two runs are quite alike. A winner must have been trained in full within the budget.
"""

import itertools
import math
import time
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks import command, studies
from benchmarks.jobs import GUESSING, JOBS, TrainingJob
from benchmarks.studies import HALVARD, NAMES
from halvard.api.base import Params
from halvard.control.clock import Clock

PEERS = ["tpe", "tpe-median", "tpe-hyperband", "gp"]

Progress = list[tuple[float, float]]  # the time, and the winner's loss from then on


class TrainingClock(Clock):
    """The operator's own clock, which also says when to hurry, but moved by hand."""

    active_seconds = 0.0


def timed_steps(job: TrainingJob, params: Params, seed: int) -> Iterator[tuple[float, float]]:
    """The seconds and the loss of each step. A diverged model counts as guessing, which either tuner can learn from."""
    began = time.process_time()
    for validate in itertools.islice(job.train(params, seed), job.full):
        took, loss = time.process_time() - began, validate()
        yield took, loss if math.isfinite(loss) else GUESSING
        began = time.process_time()


def average_training(job: TrainingJob, count: int) -> float:
    """Seconds, over random settings."""
    settings = studies.random_settings(job.parameters, count)
    next(timed_steps(job, settings[0], 0))  # pays for the imports
    return sum(took for params in settings for took, _ in timed_steps(job, params, 0)) / count


def tune(job: TrainingJob, setup: str, budget: float, seed: int) -> Progress:
    fidelity = {"name": "step", "min": 1, "max": job.full}
    search = studies.tuner(setup, job.parameters, seed, fidelity=fidelity, budget={"duration": f"{budget:.6f}s"})
    clock, progress, rng = TrainingClock(0), [(0.0, GUESSING)], np.random.default_rng(seed).spawn(1)[0]
    while run := search.ask():
        began, steps = clock.active_seconds, timed_steps(job, run.params, int(rng.integers(2**31)))
        for step, (took, loss) in enumerate(steps, 1):
            clock.active_seconds += took
            if clock.active_seconds > budget:
                return progress
            if not search.report(run.trial, step, {"loss": loss}) or step >= run.resource:
                break
        if setup == HALVARD:
            search.charge(run.trial, clock.active_seconds - began)
            clock.note_run(step, clock.active_seconds - began)
            clock.inform(search, search.spec)
        search.finish(run.trial)
        if search.best:
            progress.append((clock.active_seconds, search.best.score))
    return progress


def time_to_reach(target: float, runs: Sequence[Progress]) -> float:
    """When the mean loss over these runs first gets to the target; infinite if it never does."""
    for moment in sorted(moment for run in runs for moment, _ in run):
        if np.mean([[loss for at, loss in run if at <= moment][-1] for run in runs]) <= target:
            return moment
    return math.inf


def report(title: str, budget: float, ours: dict[str, list[Progress]], theirs: dict[str, list[Progress]]) -> None:
    rows = {name: {"log-loss": [run[-1][1] for run in runs]} for name, runs in (theirs | ours).items()}
    best = min(theirs, key=lambda name: np.mean(rows[name]["log-loss"]))
    command.compare(rows, best, "log-loss", "minus Optuna's best")
    command.show(f"{title}: {budget:.1f} s of training. Optuna's best setup is {best}.", rows, digits=4)
    target = np.mean(rows[best]["log-loss"])
    for name, runs in ours.items():
        share = time_to_reach(target, runs) / budget
        when = f"after {share * budget:.2f} s, {share:.0%} of Optuna's time" if share <= 1 else "at no time"
        shares = (time_to_reach(target, [run]) / budget for run in runs)
        each = ", ".join(f"{share:.0%}" if share <= 1 else "never" for share in shares)
        print(f"{name}: the mean reaches {target:.4f} {when} (by seed: {each})", flush=True)


def main() -> None:
    parser = command.parser(__doc__, seeds=5)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--budget", type=int, default=20, help="in average full trainings, as timed at the start")
    parser.add_argument("--optuna", nargs="+", choices=PEERS, default=PEERS)
    args = command.start(parser)
    for name in args.jobs:
        job = JOBS[name]
        budget = args.budget * average_training(job, args.budget)
        ours = {"Halvard": (HALVARD, budget), "Halvard, half the time": (HALVARD, budget / 2)}
        theirs = {NAMES[setup]: (setup, budget) for setup in args.optuna}
        # Seed by seed, so that a machine whose speed drifts treats every tuner alike.
        runs = [{key: tune(job, *entry, seed) for key, entry in (ours | theirs).items()} for seed in args.seeds]
        report(name, budget, *({key: [run[key] for run in runs] for key in side} for side in (ours, theirs)))


if __name__ == "__main__":
    main()
