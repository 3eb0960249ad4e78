"""The features of a search, and a small simulated study with any of them."""

import math
from contextlib import suppress
from functools import cache, reduce
from typing import get_args

from halvard import Search
from halvard.api.cause import Cause
from halvard.api.methods import OWN_SAMPLER, POPULATIONS
from halvard.api.spec import Promotion, SearchSettings
from tests.support.searching import MINIMIZE, X, drive, epochs, stored

TRIALS, EARLIER = 13, 7
KIND = {"name": "kind", "type": "categorical", "values": ["a", "b", "c"]}
Y = X | {"name": "y"}
PICK, WINNER = {"x": 0.93, "kind": "b"}, {"x": 0.37, "kind": "c"}
SAMPLERS, SCHEDULERS = (get_args(SearchSettings.model_fields[name].annotation)[1:] for name in ("sampler", "scheduler"))
PROMOTIONS = get_args(Promotion)
FIDELITY, TWO = {"fidelity": epochs(4, eta=2)}, {"objectives": {"size": {"metric": "size", "direction": "minimize"}}}

# What each adds to a spec. Objectives and parameters are by name here, so that two features can be merged.
FEATURES = {
    "priors": {"parameters": {"x": {"prior": {"value": 0.21}}, "y": {"prior": {"value": 0.77}}}},
    "conditions": {"parameters": {"y": {"when": {"kind": ["a", "b"]}}}},
    "forbidden": {"forbidden": [{"when": {"kind": ["a"]}, "below": {"x": 0.9}}, {"below": {"x": 0.1}}]},
    "handPicked": {"handPicked": [PICK]},
    "warmStart": {"warmStart": [{"settings": [WINNER]}]},
    "objectives": TWO,
    "constraints": {"constraints": [{"metric": "size", "max": 0.55}]},
    "preferences": TWO | {"preferences": [{"prefer": [[1.2, 0.1]], "over": [[0.3, 0.9]]}] * 3},
    "instances": {"instances": {"name": "fold", "values": [0, 1, 2]}},
    "goal": {"objectives": {"loss": {"goal": 0.35}}},
    "best": {"objectives": {"loss": {"aggregate": "best"}}},
    "parallelism": {"parallelism": 3},
    "trials": {"budget": {"trials": 9}},
    "fullTrainings": {"budget": {"fullTrainings": 5}},
    "duration": {"budget": {"duration": "6s"}},
    "joules": {"budget": {"joules": 600}},
    "untilConverged": {"budget": {"trials": 26, "untilConverged": {"tolerance": 100}}},
    **{name: {"fidelity": epochs(4, eta=2, promotion=name)} for name in PROMOTIONS},
    **{name: {"search": {"sampler": name}} for name in SAMPLERS},
    **{name: {"search": {"sampler": name, "population": 4}} for name in POPULATIONS},
    **{name: FIDELITY | {"search": {"scheduler": name}} for name in SCHEDULERS},
    "revision": {},
    "restarted": {},
}


class RestartError(Exception):
    pass


def merged(first, second):
    if not isinstance(first, dict):
        return second
    return first | {key: merged(first.get(key), value) for key, value in second.items()}


def clash(names):
    """Whether they are values of one field."""
    return spec_with(names) != spec_with(names[::-1])


def spec_with(names):
    plain = {"objectives": {"loss": MINIMIZE[0]}, "parameters": {"x": X, "kind": KIND, "y": Y}}
    sampler = "auto" if {"preferences", *OWN_SAMPLER} & set(names) else "tpe"  # it learns, and is quicker than gp
    start = plain | {"budget": {"trials": TRIALS}, "search": {"sampler": sampler}}
    spec = reduce(merged, map(FEATURES.get, names), start)
    return spec | {field: list(spec[field].values()) for field in plain}


def results(params, step):
    """The loss falls, and rises a little at the last step."""
    loss = params["x"] + 0.3 * (params.get("y", 0.5) - 0.5) ** 2 + 0.1 * (params["kind"] == "b")
    size = 1 - math.sqrt(max(params["x"], 0.4 * params.get("y", 0) ** 32))  # a short grid keeps x at 0
    return {"loss": loss + 0.1 * abs(step - 3) + 0.01 * params.get("fold", 0), "size": size}


@cache
def studied(names):
    """A search with these features at its end, and its jobs. A full training takes a second and 100 joules."""
    spec, first = spec_with(names), EARLIER * ("revision" in names)
    search, jobs, ticks = Search(spec, next_trial=first, earlier=first), [], []
    share = 1 / (4 if "fidelity" in spec else 3 if "instances" in spec else 1)

    def train(job, step):
        if job not in jobs:
            jobs.append(job)
            if "restarted" in names and len(jobs) % 4 == 0:
                raise RestartError
        ticks.append(share)
        search.charge(job.trial, share * (0.5 + job.params["x"]), share * 100)
        search.update(elapsed=sum(ticks), hurry="duration" in names and sum(ticks) > 3)
        if not (job.resource or "instances" in spec):
            search.report(job.trial, None, results(job.params, 3))
        return results(job.params, step)

    while True:
        with suppress(RestartError):
            drive(search, train, search.spec.parallelism)
            return search, jobs
        search = Search(spec, stored(search), first, earlier=first)
        for number in list(search.history.phases["Running"]):
            search.repeat(number, Cause("WorkerLost", ""))
        search.update(elapsed=sum(ticks), hurry="duration" in names and sum(ticks) > 3)


def outcome(names):
    search, jobs = studied(names)
    trials = [(trial.phase, trial.resource, trial.metrics) for trial in search.history.records.values()]
    return jobs, trials, search.best, search.front
