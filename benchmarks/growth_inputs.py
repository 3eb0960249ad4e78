"""Studies, folders and files of any size, for `growth`."""

import json
import random
from functools import cache, partial
from pathlib import Path

import yaml

from halvard.api.methods import OWN_SAMPLER
from tests.katib.experiments import experiment
from tests.support.results import simulated, training, write_folder

SEED = 4242

study = partial(simulated, seed=SEED, workers=8)


def under(scheduler: str, promotion: str | None) -> dict:
    """The fields of a study with this scheduler, and with random settings unless it chooses its own."""
    search = {"sampler": "auto" if scheduler in OWN_SAMPLER else "random", "scheduler": scheduler, "seed": SEED}
    if scheduler == "racing":
        noise = random.Random(SEED)
        return {
            "search": search | {"scheduler": "auto"},
            "fidelity": False,
            "instances": {"name": "fold", "values": [*range(8)]},
            "measure": lambda params, _: {k: v + noise.gauss(0, 0.02) for k, v in training(params, 1).items()},
        }
    return {"search": search, "promotion": promotion}


def wide(parameters: int, values: int) -> dict:
    rng, options = random.Random(SEED), [f"v{index}" for index in range(values)]
    costs = {f"c{index}": {option: rng.random() for option in options} for index in range(parameters)}
    return {
        "parameters": [{"name": name, "type": "categorical", "values": options} for name in costs],
        "measure": lambda params, _: {"loss": sum(costs[name][params[name]] for name in costs)},
    }


def folder(path: Path, trials: int, state: str) -> Path:
    """A study of two objectives that is `finished` or `interrupted`, or whose trials are all on its `front`."""
    results = _all_on_front(trials) if state == "front" else _pruned(trials)
    results.study.metadata.generation = results.study.status.observed_generation = 1
    results.study.status.phase = "Running" if state == "interrupted" else "Succeeded"
    return write_folder(results, path)


@cache
def _pruned(trials: int):
    results = study(trials, objectives=2)
    results.study.spec.search.sampler = "gp"  # for a restart and for steering, which `random` would make too easy
    return results


def _all_on_front(trials: int):
    return study(trials, objectives=2, fidelity=False, measure=lambda p, _: {"loss": p["lr"], "latency": -p["lr"]})


def manifest(parameters: int) -> str:
    spec = {
        "objectives": [{"metric": "loss", "direction": "minimize"}],
        "parameters": [{"name": f"x{index}", "type": "float", "min": 0, "max": 1} for index in range(parameters)],
        "budget": {"trials": 100},
        "trial": {"function": "train:main"},
    }
    return json.dumps({"apiVersion": "halvard.dev/v1alpha1", "kind": "Study", "metadata": {"name": "a"}, "spec": spec})


def script(options: int) -> str:
    added = (f'parser.add_argument("--dropout-{index}", type=float, default=0.1)' for index in range(options))
    start = "import argparse", "parser = argparse.ArgumentParser()"
    return "\n".join([*start, *added, "args = parser.parse_args()", 'print(f"loss={sum(vars(args).values())}")\n'])


def experiments(count: int) -> str:
    return yaml.safe_dump_all(experiment(name=f"demo-{index}") for index in range(count))


def runs(count: int) -> str:
    rng = random.Random(SEED)
    rows = (",".join(str(rng.random()) for _ in range(9)) for _ in range(count))
    return "\n".join([",".join([*(f"x{index}" for index in range(8)), "loss"]), *rows])


def table(rows: int) -> str:
    rng, lines = random.Random(SEED), ["a,b,c,d,e,f,town,y"]
    for _ in range(rows):
        numbers, town = [round(rng.gauss(0, 1), 4) for _ in range(6)], rng.randrange(20)
        label = numbers[0] * numbers[1] + numbers[2] + town / 10 + rng.gauss(0, 0.5) > 1
        lines.append(",".join([*map(str, numbers), f"town {town}", "yes" if label else "no"]))
    return "\n".join(lines)
