"""Realistic results in no time: a real Search runs on closed-form learning curves, with workers on a made-up clock."""

import heapq
import math
import random
from datetime import UTC, datetime, timedelta

from halvard import Search
from halvard.api.base import Metadata
from halvard.api.study import Study, StudyStatus, TrialCounts
from halvard.api.trial import Trial
from halvard.insight.results import Results
from halvard.local.folder import StudyFolder, study_json, trial_json

MARKUP = '<b>bold</b><img src=x onerror="window.marked=1"> &amp; %{x}'
START = datetime(2026, 3, 1, 9, tzinfo=UTC)
WATTS = 250
OBJECTIVES = {"loss": "minimize", "latency": "minimize", "accuracy": "maximize", "memory": "minimize"}


def training(params, progress):
    """`lr` matters most and is best at 0.003; then `layers` and `optimizer`. `dropout` does not matter at all."""
    floor = 0.2 + 0.12 * math.log10(params["lr"] / 0.003) ** 2 + 0.3 / params["layers"]
    floor += {"adam": 0, "sgd": 0.05 + 0.2 * (0.9 - params.get("momentum", 0.9))}.get(params["optimizer"], 0.12)
    loss = floor + (1.2 + 0.1 * params["layers"]) * (math.exp(-5 * progress) - math.exp(-5))
    latency = 2 + 3 * params["layers"] + 4 * params["dropout"]
    return {"loss": loss, "latency": latency, "accuracy": 1 / (1 + loss), "memory": 90 * params["layers"] ** 0.5}


def simulated(
    trials=60,
    *,
    name="demo",
    objectives=1,
    fidelity=True,
    promotion=None,
    workers=4,
    failures=0.05,
    diverging=0.0,
    markup=False,
    running=False,
    sampler="random",
    seed=0,
    measure=training,
    **spec,
):
    """A finished study, or with `running` one caught halfway. `spec` overrides fields of the spec, such as
    `constraints`, or `parameters` together with `measure(params, progress) -> metrics`. `objectives` is a count or
    a list. `failures` and `diverging` are shares of the trials; a diverging one has a huge first objective."""
    if isinstance(objectives, int):
        objectives = [{"metric": metric, "direction": way} for metric, way in OBJECTIVES.items()][:objectives]
    defaults = {
        "objectives": objectives,
        "parameters": [
            {"name": "lr", "type": "float", "min": 1e-5, "max": 0.1, "log": True},
            {"name": "layers", "type": "int", "min": 1, "max": 8},
            {"name": "dropout", "type": "float", "min": 0, "max": 0.5},
            {"name": "optimizer", "type": "categorical", "values": ["adam", "sgd", MARKUP if markup else "lion"]},
            {"name": "momentum", "type": "float", "min": 0.5, "max": 0.99, "when": {"optimizer": ["sgd"]}},
        ],
        "search": {"sampler": sampler, "scheduler": "asha" if fidelity else "none", "seed": seed},
        "budget": {"trials": trials, "failedTrials": trials + 1},
        "parallelism": workers,
        "trial": {"function": "train:main"},
    } | ({"fidelity": {"name": "epoch", "min": 1, "max": 27}} if fidelity else {})
    if promotion:
        defaults["fidelity"]["promotion"] = promotion
    search, rng = Search(defaults | spec), random.Random(seed)

    def run(job):
        """Yields the seconds that each step takes, and reports it when they have passed."""
        full = search.spec.fidelity.max if search.spec.fidelity else 1
        pace = (2 + job.params.get("layers", 1)) * rng.uniform(8, 12) / full
        fails, factor, last = rng.random() < failures, 1e9 if rng.random() < diverging else 1, int(job.resource or 1)
        for step in range(job.start + 1, last + 1):
            yield pace
            search.charge(job.trial, pace)
            if fails:
                return search.fail(job.trial, MARKUP if markup else "RuntimeError: CUDA out of memory")
            metrics = dict(measure(job.params, step / full))
            metrics[search.spec.objectives[0].metric] *= factor
            if not search.report(job.trial, step, metrics):
                break
        return search.finish(job.trial)

    places, clock = _work(search, run, workers, trials // 2 if running else math.inf)
    metric, records = objectives[0]["metric"], search.history.records.values()
    stored = [_trial(name, metric, record, *places[record.number], markup) for record in records]
    status = StudyStatus(
        phase="Running" if running else "Succeeded",
        sampler=search.choice.sampler,
        scheduler=search.choice.scheduler,
        trials=TrialCounts(**{phase.lower(): len(found) for phase, found in search.history.phases.items()}),
        best=search.best,
        front=search.front if len(objectives) > 1 else None,
        next_trial=search.next_trial,
        full_trainings=search.full_trainings,
        active_seconds=clock,
    )
    return Results(Study(metadata=Metadata(name=name), spec=search.spec, status=status), stored)


def write_folder(results, path):
    """Stores it as `halvard run` would have, and returns the path."""
    folder = StudyFolder(path)
    folder.records.mkdir(parents=True, exist_ok=True)
    folder.study_file.write_text(study_json(results.study))
    for trial in results.trials:
        folder.record_file(trial.spec.number).write_text(trial_json(trial))
    return path


def _work(search, run, workers, most):
    """Each trial's worker, start and end, and the time at which it all stopped."""
    places, events, idle, clock = {}, [], list(range(workers)), 0.0
    while search.next_trial < most:
        while idle and (job := search.ask()):
            worker = idle.pop(0)
            places[job.trial] = [worker, places.get(job.trial, [0, clock])[1], clock]
            heapq.heappush(events, (clock + 0.3, worker, job.trial, run(job)))
        if not events:
            break
        clock, worker, number, steps = heapq.heappop(events)
        places[number][2] = clock
        if (seconds := next(steps, None)) is None:
            idle.append(worker)
        else:
            heapq.heappush(events, (clock + seconds, worker, number, steps))
    return places, clock


def _trial(name, metric, record, worker, start, end, markup):
    status = record.status()
    status.joules, status.energy_source = round(WATTS * record.seconds, 1), "estimate"
    status.worker, status.start_time = f"{MARKUP if markup else 'worker'}-{worker}", _stamp(start)
    status.output = MARKUP if markup else f"loading data\nstep {record.resource} done"
    if record.phase in ("Succeeded", "Pruned", "Failed"):
        status.completion_time = _stamp(end)
    status.score = record.metrics[metric] if record.phase == "Succeeded" else None
    return Trial(metadata=Metadata(name=f"{name}-{record.number}"), spec=record.spec(), status=status)


def _stamp(seconds):
    return (START + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")
