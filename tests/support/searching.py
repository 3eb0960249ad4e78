"""Drives a Search with simulated workers, a step at a time."""

from halvard import Search
from halvard.api.base import Metadata
from halvard.api.trial import Trial

X = {"name": "x", "type": "float", "min": 0, "max": 1}
MINIMIZE = [{"metric": "loss", "direction": "minimize"}]


def spec(parameters=(X,), sampler="random", scheduler="auto", seed=0, **rest):
    settings = {"sampler": sampler, "scheduler": scheduler, "seed": seed}
    return {"objectives": MINIMIZE, "parameters": list(parameters), "search": settings, "budget": {"trials": 20}} | rest


def epochs(most=27, **rest):
    return {"name": "epoch", "min": 1, "max": most} | rest


def by_x(job, step):
    return job.params["x"] + 1 / step


def drive(search, loss=by_x, workers=1):
    """Runs it to its end, and returns the jobs in order. `loss` gives a number, a dict of metrics, or None to crash."""
    jobs, running = [], {}
    while not search.done:
        while len(running) < workers:
            promised = search.openings(1)
            job = search.ask()
            assert bool(job) == bool(promised) or search.spec.budget.until_converged
            if not job:
                break
            jobs.append(job)
            running[job.trial] = (job, job.start)
        assert running or search.done, "the search is stuck"
        for job, step in list(running.values()):
            step = min(step + 1, job.resource or 1)
            running[job.trial] = (job, step)
            if (value := loss(job, step)) is None:
                search.fail(job.trial, "it crashed")
            elif not search.report(job.trial, step, _metrics(value)) or step == (job.resource or 1):
                search.finish(job.trial)
            else:
                continue
            del running[job.trial]
    return jobs


def stored(search):
    """Its trials after a round trip through JSON."""
    records = search.history.records.values()
    trials = (Trial(metadata=Metadata(name="t"), spec=record.spec(), status=record.status()) for record in records)
    return [Trial.model_validate_json(trial.model_dump_json()) for trial in trials]


def restarted(search):
    return Search(search.spec, stored(search))


def counts(search):
    return {phase: len(trials) for phase, trials in search.history.phases.items() if trials}


def _metrics(value):
    return value if isinstance(value, dict) else {"loss": value}
