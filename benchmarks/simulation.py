"""A study of known learning curves on simulated workers, scored by the regret of its winner.

A step is paid for when it starts, lasts as long as it costs, and does not start once the budget is gone. The tuner's
own time is free, and so is pausing.
"""

import heapq
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmarks import studies
from halvard.api.base import Params
from halvard.search.search import Job

WORKERS = 4
MODES = ("resume", "continue", "none")


@dataclass(frozen=True)
class Task:
    name: str
    parameters: studies.Parameters
    losses: Callable[[Params, Sequence[int]], Sequence[float]]  # of one setting, at each of these resources
    least: int
    full: int
    resumable: bool
    best: float
    median: float

    @property
    def scenario(self) -> str:
        return self.name.partition("/")[0]

    def final(self, params: Params) -> float:
        return float(self.losses(params, [self.full])[0])

    def regret(self, loss: float) -> float:
        """0 for the best setting known, 1 for the median of random ones."""
        return (loss - self.best) / (self.median - self.best)


@dataclass
class Training:
    params: Params
    curve: dict[int, float]
    reached: int = 0


@dataclass(frozen=True)
class Outcome:
    regret: float  # 1 if no winner was trained in full
    ranking: list[Params]  # the furthest trained first, and of those the best


def label(setup: str, mode: str) -> str:
    name = studies.NAMES[setup]
    return f"{name}, {'no fidelity' if mode == 'none' else mode}" if setup == studies.HALVARD else name


def simulate(
    task: Task, setup: str, mode: str, budget: float, seed: int, past: Sequence[Sequence[Params]] = ()
) -> Outcome:
    """`budget` is in full trainings. `mode` is the promotion, or none to hide the fidelity from the tuner."""
    if mode == "none":
        fields = {"budget": {"trials": int(budget)}}
    else:
        promotion = mode if task.resumable else "restart"
        fidelity = {"name": "resource", "min": task.least, "max": task.full, "promotion": promotion}
        fields = {"budget": {"fullTrainings": budget}, "fidelity": fidelity}
    search = studies.tuner(setup, task.parameters, seed, past=past, parallelism=WORKERS, **fields)
    gradual, resources = task.resumable and mode != "none", range(task.least, task.full + 1)
    trainings: dict[int, Training] = {}
    steps: list[tuple[int, int, int, Job]] = []
    now, left, arrival = 0, budget * task.full, itertools.count()

    def begin_step(job: Job) -> None:
        nonlocal left
        level = trainings[job.trial].reached + 1 if gradual else job.resource or task.full
        cost = 1 if gradual else level
        left -= cost
        heapq.heappush(steps, (now + cost, next(arrival), level, job))

    def fill_workers() -> None:
        while left > 0 and len(steps) < WORKERS and (job := search.ask()):
            if job.trial not in trainings or mode != "resume":
                curve = dict(zip(resources, map(float, task.losses(job.params, resources)), strict=True))
                trainings[job.trial] = Training(job.params, curve)
            begin_step(job)

    fill_workers()
    while steps:
        now, _, level, job = heapq.heappop(steps)
        trainings[job.trial].reached = level
        going = search.report(job.trial, level, {"loss": trainings[job.trial].curve[level]})
        if not (going and gradual and level < job.resource):
            search.finish(job.trial)
        elif left > 0:
            begin_step(job)
        fill_workers()

    winner = trainings[search.best.trial] if search.best else None
    regret = task.regret(winner.curve[task.full]) if winner and winner.reached == task.full else 1.0
    ranked = sorted(trainings.values(), key=lambda each: (-each.reached, each.curve.get(each.reached, 0)))
    return Outcome(regret, [training.params for training in ranked])
