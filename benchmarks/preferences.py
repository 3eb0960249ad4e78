"""A simulated user steers accuracy against time on LCBench: python -m benchmarks.preferences DATA_FOLDER

A study runs some trials unguided. The user then answers its questions by their true taste, and it runs the rest. From
the same start, other studies are given an indicator as their utility. Every final front is judged by the user's taste.

The ranking model has the four indicators among its features, though on a scale that it must take from the answers.
The last two users' tastes are not among its features.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks import command, suite
from benchmarks.simulation import Task
from halvard import Search
from halvard.api.base import Metadata, Params
from halvard.api.preferences import Preference
from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.insight.preferences import Kind, question
from halvard.insight.results import Results
from halvard.search import pareto
from halvard.search.space import Space
from halvard.search.taste import Scale, Taste
from halvard.search.taste.utility import INDICATORS, measures, merits

OBJECTIVES = [{"metric": "val_accuracy", "direction": "maximize"}, {"metric": "time", "direction": "minimize"}]
SIGNS = np.array([-1, 1])
SURVEYED = 500
DREAM = np.array([0.3, 0.7])

# How each user scores a scaled front, whether more is better (1) or worse (-1), and what they are asked about.
USERS: dict[str, tuple[Callable[[np.ndarray], float], int, Kind]] = {
    "hypervolume": (lambda front: measures(front)["hypervolume"], 1, "fronts"),
    "spacing": (lambda front: measures(front)["spacing"], -1, "fronts"),
    "maximum_spread": (lambda front: measures(front)["maximum_spread"], 1, "fronts"),
    "r2": (lambda front: measures(front)["r2"], -1, "fronts"),
    "distance, on fronts": (lambda front: np.linalg.norm(front * DREAM, axis=1).min(), -1, "fronts"),
    "distance, on trade-offs": (lambda front: np.linalg.norm(front * DREAM, axis=1).min(), -1, "trade-offs"),
}


class Bench:
    """One data set. Users measure from the best to the 90th percentile of many random settings."""

    def __init__(self, surrogate: suite.Surrogate, task: Task, trials: int) -> None:
        self._surrogate, self._task = surrogate, task
        self._spec = {"objectives": OBJECTIVES, "parameters": task.parameters, "budget": {"trials": trials}}
        space, rng = Space(Search(self._spec).spec.parameters, []), np.random.default_rng(0)
        surveyed = SIGNS * [[*self._train(space.decode(row)).values()] for row in rng.random((SURVEYED, len(space)))]
        self.scale = Scale.of(np.quantile(surveyed, [0, 0.9], axis=0))

    def start(self, seed: int, trials: int) -> Results:
        search = self._run(Search(self._spec | {"search": {"seed": seed}}), trials)
        stored = [
            Trial(metadata=Metadata(name="trial"), spec=record.spec(), status=record.status())
            for record in search.history.records.values()
        ]
        for trial in stored:
            trial.status.score = trial.status.metrics["val_accuracy"]
        return Results(Study(metadata=Metadata(name="study"), spec=search.spec), stored)

    def finish(self, start: Results, indicator: str | None = None) -> np.ndarray:
        """The scaled front at the end."""
        search = Search(start.spec, start.trials)
        if indicator:
            search.taste = Taste(self.scale, np.eye(len(merits(np.zeros((1, 2)))))[INDICATORS.index(indicator)])
        records = self._run(search, start.spec.budget.trials).history.records.values()
        losses = np.array([search.history.goals.losses(record.metrics) for record in records])
        return self.scale(losses[pareto.front(losses)])

    def interview(self, results: Results, user: str, questions: int, slips: float) -> Results:
        (score, sign, kind), rng = USERS[user], np.random.default_rng(results.spec.search.seed)
        for _ in range(questions):
            if not (pair := question(results, kind)):
                break
            sides = sorted(pair.values(), key=lambda side: -sign * score(self.scale(SIGNS * side)))
            prefer, over = reversed(sides) if rng.random() < slips else sides
            answers = [*(results.spec.preferences or []), Preference(prefer=prefer, over=over)]
            spec = results.spec.model_copy(update={"preferences": answers})
            results = Results(results.study.model_copy(update={"spec": spec}), results.trials)
        return results

    def _run(self, search: Search, trials: int) -> Search:
        while len(search.history) < trials:
            job = search.ask()
            search.report(job.trial, None, self._train(job.params))
            search.finish(job.trial)
        return search

    def _train(self, params: Params) -> dict[str, float]:
        outputs = self._surrogate.outputs(self._task.name.partition("/")[2], params, [self._task.full])
        return {objective["metric"]: outputs[objective["metric"]].item() for objective in OBJECTIVES}


def main() -> None:
    parser = command.parser(__doc__, seeds=2)
    parser.add_argument("folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--unguided", type=int, default=20, help="how many of them run before the questions")
    parser.add_argument("--questions", type=int, default=12)
    parser.add_argument("--slips", type=float, default=0, help="the share of answers that are the wrong way round")
    args = command.start(parser)
    suite.require(args.folder, ["lcbench"])
    surrogate = suite.Surrogate(args.folder / "lcbench")
    benches = [Bench(surrogate, task, args.trials) for task in surrogate.tasks()]
    rows = command.table()
    for seed in args.seeds:
        scores = command.table()
        for bench, own_seed in suite.seeded(benches, seed):
            start = bench.start(own_seed, args.unguided)
            plain, guided = bench.finish(start), {name: bench.finish(start, name) for name in INDICATORS}
            for user, (score, _, _) in USERS.items():
                learned = bench.finish(bench.interview(start, user, args.questions, args.slips))
                scores[user]["learned"].append(score(learned))
                scores[user]["random indicator"].append(np.mean([*map(score, guided.values())]))
                scores[user]["no answers"].append(score(plain))
                if user in guided:
                    scores[user]["right indicator"].append(score(guided[user]))
        for user, arms in scores.items():
            for arm, values in arms.items():
                rows[user][arm].append(np.mean(values))
    for user, row in rows.items():
        sign = USERS[user][1]
        row["lead over random"] = list(sign * np.subtract(row["learned"], row["random indicator"]))
        if right := row.get("right indicator"):
            row["% behind right"] = list(100 * sign * np.subtract(right, row["learned"]) / np.mean(right))
    named = {f"{user} ({'more' if USERS[user][1] > 0 else 'less'} is better)": row for user, row in rows.items()}
    command.show("The final front as each user scores it, by what guided the search", named, digits=4)


if __name__ == "__main__":
    main()
