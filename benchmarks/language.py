"""The llm sampler beside random search and the default: python -m benchmarks.language

It asks the model that HALVARD_LLM_URL and HALVARD_LLM_MODEL name, through the study loop's own Thinker and Adviser, so
fallbacks and rests count as they do in a study. Only the trials run in this process.
"""

import asyncio
import math
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks import command
from halvard import Search
from halvard.control.thinker import Thinker
from halvard.language.adviser import MODEL, RESTING, Adviser


class Problem(NamedTuple):
    description: str
    parameters: list[dict[str, Any]]
    loss: Callable[..., float]


class Outcome(NamedTuple):
    best: float
    origins: list[str]
    seconds: list[float]  # of each reply


def error(model: Any, features: Any, labels: Any) -> float:
    return float(1 - cross_val_score(model, features, labels, cv=3).mean())


def branin(x: float, y: float) -> float:
    bowl = (y - 5.1 / (4 * math.pi**2) * x**2 + 5 / math.pi * x - 6) ** 2
    return bowl + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10


def number(name: str, low: float, high: float, kind: str = "float", log: bool = False) -> dict[str, Any]:
    return {"name": name, "type": kind, "min": low, "max": high, "log": log}


DIGITS = [part[:600] for part in load_digits(return_X_y=True)]
PROBLEMS = {
    "svm": Problem(
        "An SVM with an RBF kernel classifies 8x8 images of digits, with pixels from 0 to 16.",
        [number("C", 0.01, 1000, log=True), number("gamma", 0.00001, 1, log=True)],
        lambda **params: error(SVC(**params), *DIGITS),
    ),
    "tree": Problem(
        "A decision tree classifies 178 wines by 13 measurements.",
        [
            number("max_depth", 1, 20, "int"),
            number("min_samples_leaf", 1, 50, "int"),
            {"name": "criterion", "type": "categorical", "values": ["gini", "entropy"]},
        ],
        lambda **params: error(DecisionTreeClassifier(**params, random_state=0), *load_wine(return_X_y=True)),
    ),
    # Not named, since a model may know its minima by heart.
    "branin": Problem("A smooth function of two numbers.", [number("x", -5, 10), number("y", 0, 15)], branin),
}


async def tune(problem: Problem, sampler: str, trials: int, seed: int) -> Outcome:
    spec = {
        "objectives": [{"metric": "loss", "direction": "minimize"}],
        "parameters": problem.parameters,
        "search": {"sampler": sampler, "seed": seed},
        "budget": {"trials": trials},
    }
    search = Search(spec | ({"llm": {"description": problem.description}} if sampler == "llm" else {}))
    answered, seconds = asyncio.Event(), []

    async def announce(cause: Any, warning: bool) -> None:
        print(cause.message, file=sys.stderr)

    async with asyncio.TaskGroup() as tasks:
        adviser = Adviser(search, tasks, answered.set, announce) if sampler == "llm" else None
        thinker = Thinker(search, tasks, adviser)
        while not (search.done or (adviser and adviser.obstacle)):
            answered.clear()
            if job := await thinker.next_job():
                search.report(job.trial, None, {"loss": problem.loss(**job.params)})
                search.finish(job.trial)
            else:
                await answered.wait()
                seconds.append(adviser.seconds)
    if adviser and adviser.obstacle:
        sys.exit(adviser.obstacle.message)
    origins = [trial.origin for trial in search.history.records.values() if trial.origin not in (None, RESTING)]
    return Outcome(search.best.score, origins, seconds)


def main() -> None:
    parser = command.parser(__doc__, seeds=1)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    args = command.start(parser)
    for name in args.problems:
        rows, origins = command.table(), Counter()
        for seed in args.seeds:
            for sampler in ("llm", "auto", "random"):
                outcome = asyncio.run(tune(PROBLEMS[name], sampler, args.trials, seed))
                rows[sampler]["best loss"].append(outcome.best)
                if outcome.origins:
                    rows[sampler]["valid replies"].append(outcome.origins.count(MODEL) / len(outcome.origins))
                    rows[sampler]["seconds a reply"].append(sum(outcome.seconds) / len(outcome.seconds))
                origins.update(outcome.origins)
        command.show(f"{name}, after {args.trials} trials", rows)
        for origin, count in origins.most_common():
            print(f"{count:5} {origin}")


if __name__ == "__main__":
    main()
