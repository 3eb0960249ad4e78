"""What priors and earlier studies are worth: python -m benchmarks.knowledge DATA_FOLDER

Good knowledge gets half the plain search's budget, and bad knowledge a quarter more. Each meets its target if its
regret is then no higher than the plain search's.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import command, studies, suite
from benchmarks.simulation import MODES, Task, simulate
from benchmarks.studies import HALVARD
from halvard.api.base import Params

GOOD_SHARE, BAD_SHARE = 0.5, 1.25
ERROR = 0.1  # of a prior: a number's deviation as a share of its range, and the chance that a choice is redrawn
WORST_TOLD = 30


def with_prior(task: Task, params: Params, seed: int) -> Task:
    """The task with a prior near these settings, as from someone who remembers them roughly."""
    space, rng = studies.space(task.parameters), np.random.default_rng(seed).spawn(1)[0]
    row = space.encode(params)
    row = np.where(space.ordered, np.clip(rng.normal(row, ERROR), 0, 1), row)
    redrawn = np.isnan(row) | (~space.ordered & (rng.random(len(row)) < ERROR))
    guess = space.decode(np.where(redrawn, rng.random(len(row)), row))
    priors = {name: {"prior": {"value": value, "confidence": "medium"}} for name, value in guess.items()}
    return replace(task, parameters=[{**each, **priors.get(each["name"], {})} for each in task.parameters])


def sibling(task: Task, tasks: Sequence[Task]) -> Task | None:
    """The next instance of the same scenario, if it has another."""
    family = [other for other in tasks if other.scenario == task.scenario]
    return family[(family.index(task) + 1) % len(family)] if len(family) > 1 else None


def measure(
    tasks: Sequence[Task], pools: dict[str, list[Params]], mode: str, budget: int, seed: int
) -> Iterator[tuple[str, Task, float, float]]:
    """Each variant's name, task and regret, and the plain search's regret. A pool is random settings, best first."""
    seeded = suite.seeded(tasks, seed)
    plain = {task.name: simulate(task, HALVARD, mode, budget, task_seed) for task, task_seed in seeded}
    for task, task_seed in seeded:
        pool, baseline = pools[task.name], plain[task.name].regret
        yield f"Plain at {budget}", task, baseline, baseline
        variants = [("Good prior", GOOD_SHARE, with_prior(task, pool[0], task_seed), [])]
        if donor := sibling(task, tasks):
            variants.append(("Related study", GOOD_SHARE, task, [plain[donor.name].ranking]))
        variants.append(("Bad prior", BAD_SHARE, with_prior(task, pool[-1], task_seed), []))
        variants.append(("Unrelated study", BAD_SHARE, task, [pool[::-1][:WORST_TOLD]]))
        for name, share, told, past in variants:
            outcome = simulate(told, HALVARD, mode, share * budget, task_seed, past)
            yield f"{name} at {share * budget:g}", task, outcome.regret, baseline


def main() -> None:
    parser = command.parser(__doc__, seeds=5)
    parser.add_argument("folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--budget", type=int, default=16, help="the plain search's, in full trainings")
    parser.add_argument("--mode", choices=MODES, default="continue")
    parser.add_argument("--pool", type=int, default=1000, help="random settings among which to find a good and a bad")
    parser.add_argument("--optuna", nargs="*", choices=["gp", "tpe"], default=["gp"], help="run with no knowledge")
    args = command.start(parser)
    tasks = suite.load(args.folder)
    pools = {task.name: sorted(studies.random_settings(task.parameters, args.pool), key=task.final) for task in tasks}
    scores, gaps = defaultdict(list), defaultdict(list)
    for seed in args.seeds:
        for name, task, regret, baseline in measure(tasks, pools, args.mode, args.budget, seed):
            scores[name].append(suite.Score(task.name, seed, regret))
            gaps[name].append(suite.Score(task.name, seed, regret - baseline))
        for setup in args.optuna:
            for task, task_seed in suite.seeded(tasks, seed):
                regret = simulate(task, setup, "none", args.budget, task_seed).regret
                scores[f"{studies.NAMES[setup]} at {args.budget}"].append(suite.Score(task.name, seed, regret))
    rows = {name: suite.by_scenario(each) for name, each in scores.items()}
    command.show("Regret, at a budget in full trainings. A scenario with one task has no related study.", rows)
    rows = {name: suite.by_scenario(each) for name, each in list(gaps.items())[1:]}
    command.show("Minus the plain search's, paired by task and seed. The target is 0 or less.", rows)


if __name__ == "__main__":
    main()
