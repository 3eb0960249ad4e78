"""Optuna behind the calls of `halvard.Search`, so that the same loops drive both."""

import math
import warnings
from collections.abc import Mapping
from typing import Any

from halvard.api.base import Params
from halvard.api.study import Best
from halvard.search.search import Job

SETUPS = {
    "tpe": "Optuna TPE",
    "tpe-median": "Optuna TPE, median pruner",
    "tpe-hyperband": "Optuna TPE, Hyperband",
    "gp": "Optuna GP",
    "nsga2": "Optuna NSGA-II",
    "nsga2-small": "Optuna NSGA-II, population 10",  # the default of 50 leaves a short study few generations
}


def is_active(parameter: Mapping[str, Any], params: Params) -> bool:
    return all(params.get(parent) in values for parent, values in parameter.get("when", {}).items())


def _study(spec: Mapping[str, Any], setup: str) -> Any:
    import optuna
    from optuna import pruners, samplers

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    seed, pruner = spec["search"]["seed"], pruners.NopPruner()
    if setup == "gp":
        sampler = samplers.GPSampler(seed=seed)
    elif setup == "nsga2":
        sampler = samplers.NSGAIISampler(seed=seed)
    elif setup == "nsga2-small":
        sampler = samplers.NSGAIISampler(seed=seed, population_size=10)
    elif any("when" in parameter for parameter in spec["parameters"]):
        sampler = samplers.TPESampler(seed=seed, multivariate=True, group=True)
    else:
        sampler = samplers.TPESampler(seed=seed)
    if setup == "tpe-median":
        pruner = pruners.MedianPruner()
    elif setup == "tpe-hyperband":
        pruner = pruners.HyperbandPruner(spec["fidelity"]["min"], spec["fidelity"]["max"])
    directions = [objective["direction"] for objective in spec["objectives"]]
    # Hyperband draws its brackets from the study's name.
    return optuna.create_study(sampler=sampler, pruner=pruner, directions=directions, study_name=f"seed-{seed}")


class Peer:
    """Every objective is taken to be minimised, and every trial to run towards the full resource."""

    def __init__(self, spec: Mapping[str, Any], setup: str) -> None:
        self._study, self._parameters = _study(spec, setup), spec["parameters"]
        self._metrics = [objective["metric"] for objective in spec["objectives"]]
        self._full = spec["fidelity"]["max"] if "fidelity" in spec else None
        self._left = spec["budget"].get("trials") or spec["budget"].get("fullTrainings") or math.inf
        self._flat = setup == "gp"  # it would draw conditional parameters at random, so it does better not to know
        self._running: dict[int, tuple[Any, int | None, Mapping[str, float]]] = {}
        self.best: Best | None = None

    def ask(self) -> Job | None:
        """Like Halvard, it starts no trial that the budget could not see through."""
        if self._left < 1 - 1e-9:
            return None
        self._left -= 1
        trial, params = self._study.ask(), {}
        for parameter in self._parameters:
            if is_active(parameter, params):
                params[parameter["name"]] = _suggest(trial, parameter)
            elif self._flat:
                _suggest(trial, parameter)
        self._running[trial.number] = trial, None, {}
        return Job(trial.number, params, 0, self._full)

    def report(self, trial: int, step: int | None, metrics: Mapping[str, float]) -> bool:
        handle = self._running[trial][0]
        self._running[trial] = handle, step, metrics
        if self._full is None:
            return True
        handle.report(metrics[self._metrics[0]], step)
        return step == self._full or not handle.should_prune()

    def finish(self, trial: int) -> None:
        handle, step, metrics = self._running.pop(trial)
        if self._full and step < self._full:
            from optuna.trial import TrialState

            self._study.tell(handle, state=TrialState.PRUNED)
            self._left += 1 - step / self._full
            return
        values = [metrics[name] for name in self._metrics]
        self._study.tell(handle, values)
        if self.best is None or values[0] < self.best.score:
            self.best = Best(trial=trial, params=handle.params, metrics=metrics, score=values[0])


def _suggest(trial: Any, parameter: Mapping[str, Any]) -> Any:
    if "values" in parameter:
        return trial.suggest_categorical(parameter["name"], parameter["values"])
    suggest = trial.suggest_int if parameter["type"] == "int" else trial.suggest_float
    return suggest(parameter["name"], parameter["min"], parameter["max"], log=parameter.get("log", False))
